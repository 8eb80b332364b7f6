// Predicts one Pokémon and a box, reads an error and trains, with the models that openapi-generator
// writes for Gson. It needs no HTTP library; with OkHttp, call the generated `PredictionsApi`.
import com.google.gson.Gson
import java.io.IOException
import java.net.HttpURLConnection
import java.net.URI
import org.openapitools.client.models.BatchRow
import org.openapitools.client.models.JsonUpload
import org.openapitools.client.models.LabelledRow
import org.openapitools.client.models.ModelView
import org.openapitools.client.models.Pokemon
import org.openapitools.client.models.Prediction
import org.openapitools.client.models.Problem
import org.openapitools.client.models.SpecRequest

class ProblemException(val problem: Problem) : IOException(problem.detail)

val baseUrl = System.getenv("EVOCP_SERVICE_URL") ?: "http://127.0.0.1:8080"
val gson = Gson()

/** Blocks, so an app calls it on `Dispatchers.IO`. Throws [ProblemException] on an error status. */
inline fun <reified T> postJson(path: String, body: Any, token: String? = null): T {
    val connection = URI(baseUrl + path).toURL().openConnection() as HttpURLConnection
    connection.doOutput = true
    connection.setRequestProperty("Content-Type", "application/json")
    token?.let { connection.setRequestProperty("Authorization", "Bearer $it") }
    connection.outputStream.writer().use { gson.toJson(body, it) }
    if (connection.responseCode >= HttpURLConnection.HTTP_BAD_REQUEST) {
        val problem = connection.errorStream.reader().use { gson.fromJson(it, Problem::class.java) }
        throw ProblemException(problem)
    }
    return connection.inputStream.reader().use { gson.fromJson(it, T::class.java) }
}

fun main() {
    val pidgey = Pokemon(species = "Pidgey", cp = 388)
    val one = postJson<Prediction>("/predict", pidgey)
    println("one: ${one.evolvesTo} ${one.evolutions[0].high}")

    val box = listOf(pidgey, Pokemon(species = "Pidgeot", cp = 900))
    for (row in postJson<Array<BatchRow>>("/predict/batch", box)) {
        println("row ${row.row}: ${row.error?.code ?: row.evolvesTo}")
    }

    try {
        postJson<Prediction>("/predict", Pokemon(species = "Pidgy", cp = 388))
    } catch (error: ProblemException) {
        println("error: ${error.problem.code} ${error.problem.suggestions?.first()?.id}")
    }

    // Simulated evolutions. Keep the token on your server, never in an app.
    val data = listOf(194 to 341, 291 to 512, 486 to 853).map { (cp, cpNew) ->
        LabelledRow(species = "Pidgey", cp = cp, cpNew = cpNew)
    }
    val upload = JsonUpload(data, spec = SpecRequest(preset = "proportional", lambda = listOf(0, 1)))
    val model = postJson<ModelView>("/train?name=example", upload, System.getenv("EVOCP_TOKEN"))
    println("trained: ${model.name} ${model.rows?.used}")
}
