export default {
  "problem.ambiguous_model": "Mehrere Modelle heißen „{name}“.",
  "problem.ambiguous_species": "„{value}“ kann {female} oder {male} sein.",
  "problem.busy": "Der Dienst ist ausgelastet. Warte einen Moment.",
  "problem.cancelled": "Abgebrochen.",
  "problem.database_unavailable":
    "Der Dienst kann seine Datenbank nicht nutzen. Prognosen funktionieren weiter.",
  "problem.disk_full":
    "Der Speicher des Servers ist voll, daher wurde nichts geändert. Lösche ein Modell oder schaffe Platz.",
  "problem.diverged":
    "Der Abstieg divergiert. Senke die Lernrate auf {stable_rate} oder entferne sie.",
  "problem.file_changed": "„{file}“ wurde seit der Auswahl geändert. Wähle die Datei erneut.",
  "problem.final_form": "{name} entwickelt sich nicht.",
  "problem.final_form.final_in_version": "{name} entwickelte sich im Juli 2016 nicht.",
  "problem.final_form.gender": "Ein {name} dieses Geschlechts entwickelt sich nicht.",
  "problem.impossible_clues": "Kein {name} passt zu diesen Details.",
  "problem.impossible_clues.above_max_cp": "{name} hat höchstens {max} WP.",
  "problem.impossible_clues.cp_unreachable": "Kein {name} hat genau {cp} WP.",
  "problem.impossible_clues.gap":
    "{field} kann bei diesem {name} nicht {value} sein; andere Werte von {min} bis {max} passen.",
  "problem.impossible_clues.iv_floor":
    "„{field}“ bedeutet IV ab {min}, die nicht zu den übrigen Angaben passen.",
  "problem.impossible_clues.level_too_high": "Das höchste Level ist {max}.",
  "problem.impossible_clues.no_power_up":
    "Dieses {name} hat das höchste Level und daher keine Sternenstaub-Kosten.",
  "problem.impossible_clues.range":
    "{field} muss bei diesem {name} zwischen {min} und {max} liegen.",
  "problem.impossible_clues.range.cp":
    "Dieses {name} kann {min} bis {max} WP haben, nicht {cp}. Prüfe die WP und, falls angegeben, Level und IV.",
  "problem.impossible_clues.range.exact": "{field} muss bei diesem {name} {min} sein.",
  "problem.impossible_clues.range.exact_cp":
    "Mit diesen Details hat {name} {min} WP. Prüfe Level, IV und WP.",
  "problem.impossible_evolution": "Dieses {name} kann sich nicht zu {evolves_to_name} entwickeln.",
  "problem.impossible_evolution.shadow_mega":
    "Ein Crypto-Pokémon kann keine Mega-Entwicklung durchführen.",
  "problem.insufficient_scope": "Dafür ist ein Token mit der Berechtigung „{scope}“ nötig.",
  "problem.invalid_game_master":
    "Diese Datei ist als Game Master unbrauchbar ({cause}). Die Tabellen sind unverändert.",
  "problem.invalid_json": "Das ist kein gültiges JSON ({cause}).",
  "problem.invalid_json.text_before_json": "Vor dem JSON steht anderer Text. Entferne ihn.",
  "problem.invalid_model": "Diese Datei ist kein Modell, das dieser Dienst importieren kann.",
  "problem.invalid_parameter": "Der Dienst akzeptiert eine der Optionen nicht.",
  "problem.invalid_parameter.name_character":
    "Der Name darf weder mit einem Leerzeichen beginnen oder enden noch Steuerzeichen enthalten.",
  "problem.invalid_parameter.name_id":
    "Der Name „{name}“ sieht aus wie eine Modellkennung. Wähle einen anderen.",
  "problem.invalid_parameter.name_length": "Der Name darf höchstens {max} Zeichen haben.",
  "problem.invalid_parameter.name_path":
    "Der Name „{name}“ ist nicht möglich. Nutze Wörter ohne Schrägstriche.",
  "problem.invalid_parameter.name_reserved": "Der Name „{name}“ ist reserviert.",
  "problem.invalid_parameter.no_formula":
    "Dieses Modell kennt keine Level oder IV, die dafür nötig sind.",
  "problem.invalid_parameter.unknown_sheet":
    "Die Arbeitsmappe hat kein Blatt „{sheet}“, sondern {sheets}.",
  "problem.invalid_parameter.wrong_target":
    "Ein Plan braucht ein Modell, das die WP nach der Entwicklung schätzt.",
  "problem.invalid_rows":
    "Die Zeilen sind nicht lesbar. Die Datei braucht eine Kopfzeile und darunter ein Pokémon pro Zeile.",
  "problem.invalid_rows.cell_count":
    "Diese Zeile hat {actual} Zellen, die Kopfzeile aber {expected}.",
  "problem.invalid_rows.conflicting_values": "Die Spalten {headers} nennen verschiedene Pokémon.",
  "problem.invalid_rows.duplicate_field": "{field} steht in mehreren Spalten: {headers}.",
  "problem.invalid_rows.incompatible_unit": "Die Einheit von „{header}“ passt nicht zu {field}.",
  "problem.invalid_rows.invalid_time": "„{value}“ ist kein Datum wie 2026-05-31.",
  "problem.invalid_rows.sparse_column":
    "„{column}“ ist in {missing_count} von {row_count} Zeilen leer.",
  "problem.invalid_rows.swapped_columns":
    "Die Spalten für die WP davor und danach scheinen vertauscht.",
  "problem.invalid_spec": "Die Spezifikation ist bei „{path}“ ungültig.",
  "problem.invalid_spec.degree_out_of_range":
    "Der Grad bei „{path}“ muss zwischen 1 und {max} liegen.",
  "problem.invalid_spec.invalid_key": "Die Spezifikation ist bei „{key}“ ungültig ({cause}).",
  "problem.invalid_spec.unknown_preset": "Es gibt keine Vorlage „{preset}“.",
  "problem.invalid_value": "{field} hat einen unbrauchbaren Wert.",
  "problem.invalid_value.ambiguous_number":
    "{field}: „{text}“ kann eine Dezimal- oder eine Tausenderzahl sein. Entferne das Trennzeichen.",
  "problem.invalid_value.conflicting_field":
    "Die Modelle lesen {field} unterschiedlich. Bewerte sie einzeln.",
  "problem.invalid_value.conflicting_gender": "Das Geschlecht weicht von dem in „{value}“ ab.",
  "problem.invalid_value.different_targets":
    "Die Modelle sind nicht vergleichbar: Eines schätzt „{target}“, das andere „{other_target}“.",
  "problem.invalid_value.duplicate_family":
    "Die Bonbons der Familie von {name} sind doppelt angegeben.",
  "problem.invalid_value.earlier_scan":
    "Das ist ein früherer Scan eines Pokémon aus einer anderen Zeile.",
  "problem.invalid_value.incompatible_unit": "{field}: „{text}“ hat eine unpassende Einheit.",
  "problem.invalid_value.incompatible_with_shadow": "„Crypto“ und „{field}“ schließen sich aus.",
  "problem.invalid_value.integer_range": "{field} muss eine ganze Zahl von {min} bis {max} sein.",
  "problem.invalid_value.invalid_level":
    "Das Level muss zwischen {min} und {max} liegen, in Schritten von 0,5.",
  "problem.invalid_value.invalid_word": "{field} kann nicht „{value}“ sein.",
  "problem.invalid_value.levels_reversed": "Das Mindestlevel liegt über dem Höchstlevel.",
  "problem.invalid_value.missing_cp": "Gib die WP oder alle drei IV an.",
  "problem.invalid_value.not_a_number": "{field}: „{text}“ ist keine Zahl.",
  "problem.invalid_value.not_shadow": "Nur ein Crypto-Pokémon kann erlöst werden.",
  "problem.invalid_value.plan_mega": "Ein Plan umfasst keine Mega-Entwicklung.",
  "problem.invalid_value.plan_purify": "Ein Plan umfasst kein Erlösen.",
  "problem.invalid_value.stock_too_large": "Eine Familie kann höchstens {max} Bonbons haben.",
  "problem.invalid_value.unplanned_family":
    "Die Familie von {name} hat XL-Bonbons. Gib auch ihre Bonbons an.",
  "problem.invalid_value.unsaved_formula":
    "Die Formel in Zelle {text} hat keinen gespeicherten Wert. Öffne die Arbeitsmappe und speichere sie.",
  "problem.missing_column": "Die Datei hat keine Spalte für {fields}.",
  "problem.missing_column.mapped":
    "Die Datei hat keine Spalte „{header}“, die für {field} gewählt wurde.",
  "problem.missing_column.no_header":
    "In der ersten Zeile steht das Pokémon „{header}“; die Kopfzeile scheint zu fehlen. Ergänze sie.",
  "problem.missing_column.no_numeric_columns":
    "Die Datei hat keine Zahlenspalte, aus der sich „{target}“ vorhersagen lässt.",
  "problem.missing_input": "{field} fehlt.",
  "problem.missing_input.unknown_gender":
    "Die Entwicklung hängt vom Geschlecht ab, das unbekannt ist.",
  "problem.model_damaged":
    "Dieses Modell ist nicht lesbar. Spiele eine Sicherung ein, aktualisiere den Dienst oder lösche es.",
  "problem.model_id_conflict":
    "Ein anderes Modell mit derselben Kennung ist bereits gespeichert. Lösche es zuerst.",
  "problem.model_is_built_in": "Ein eingebautes Modell lässt sich weder löschen noch exportieren.",
  "problem.model_is_default":
    "Dieses Modell ist der Standard. Setze zuerst ein anderes als Standard.",
  "problem.model_not_found": "Dieses Modell gibt es nicht. Vielleicht wurde es gelöscht.",
  "problem.model_not_found.no_previous": "Vor diesem war kein anderes Modell der Standard.",
  "problem.model_too_large":
    "Dieses Modell ist zu groß für den Dienst. Nutze weniger Gruppen, Terme oder Iterationen.",
  "problem.network_error": "Der Dienst ist nicht erreichbar. Prüfe deine Verbindung.",
  "problem.no_file": "Wähle zuerst eine Datei.",
  "problem.not_in_model":
    "Dieses Modell wurde nicht mit einem solchen Pokémon oder dieser Entwicklung trainiert.",
  "problem.not_in_model.not_in_version": "{name} war im Juli 2016 noch nicht im Spiel.",
  "problem.not_in_model.species": "Dieses Modell wurde nicht mit {name} trainiert.",
  "problem.not_in_model.unknown_evolution":
    "Dieses Modell weiß nicht, welche Entwicklung das ist; die Kosten sind daher unbekannt.",
  "problem.other": "Der Dienst konnte das nicht ausführen.",
  "problem.overflow":
    "Die Zahlen sind zu groß für die Anpassung. Prüfe die Datei oder senke den Grad.",
  "problem.plot_not_found": "Dieses Modell hat kein solches Diagramm.",
  "problem.species_not_found": "Dieses Pokémon gibt es nicht.",
  "problem.timeout": "Der Dienst hat zu lange nicht geantwortet.",
  "problem.too_few_rows":
    "Die Datei hat zu wenige vollständige Zeilen, die das Modell nutzen kann.",
  "problem.too_few_rows.no_observations":
    "Für diesen Zeitraum sind keine Beobachtungen gespeichert.",
  "problem.too_few_rows.only_outliers":
    "Jede Zeile sieht nach einem Tippfehler aus. Prüfe die Spalten oder behalte solche Zeilen unter „Erweitert“.",
  "problem.too_few_rows.underdetermined":
    "Diese Vorlage braucht {min_rows} Zeilen, die Datei hat {row_count}.",
  "problem.too_large":
    "Das ist zu groß für den Dienst. Ist es eine Tabelle, teile sie auf oder entferne ungenutzte Zeilen und Spalten.",
  "problem.too_large.rows": "Diese Datei hat mehr als {max} Zeilen. Teile sie auf.",
  "problem.too_many_connections": "Der Dienst ist ausgelastet. Warte einen Moment.",
  "problem.too_many_models": "Das Limit von {max} Modellen ist erreicht. Lösche zuerst eines.",
  "problem.too_many_observations":
    "Nichts wurde gespeichert, weil der Dienst höchstens {max} Beobachtungen aufbewahrt.",
  "problem.too_slow":
    "Das Hochladen war zu langsam. Nutze eine schnellere Verbindung oder eine kleinere Datei.",
  "problem.unauthorized": "Das Token wurde nicht akzeptiert.",
  "problem.unauthorized.missing_token": "Dafür ist das Token nötig. Melde dich zuerst an.",
  "problem.unauthorized.small_group":
    "Dieses Modell hat zu wenige Zeilen dieses Pokémon, um es öffentlich zu schätzen.",
  "problem.unexpected_response":
    "Der Dienst hat unerwartet geantwortet. Vielleicht startet er gerade neu.",
  "problem.unknown_form": "{name} hat keine Form „{value}“.",
  "problem.unknown_species": "Kein Pokémon heißt „{value}“.",
  "problem.unreadable_file":
    "Diese Datei ist nicht lesbar. Speichere sie als „CSV UTF-8“ oder als Excel-Arbeitsmappe ohne Passwort.",
  "problem.unreadable_file.empty": "Diese Datei ist leer.",
  "problem.unreadable_file.unclosed_quote":
    "Ein Anführungszeichen wird geöffnet und nie geschlossen.",
  "problem.wrong_target":
    "Dieses Modell schätzt „{target}“ statt der WP nach der Entwicklung und kann daher nicht Standard sein.",

  "warning.compared_on_fewer_rows":
    "Die Vorlagen wurden auf den {row_count} Zeilen verglichen, die alle nutzen können.",
  "warning.event_only": "{name} entwickelt sich nur bei manchen Events zu {evolves_to_name}.",
  "warning.formula_contradicted":
    "Ab hier weicht {species} → {evolves_to} um {change_percent} % von der Formel ab, wie nach einer Neuanpassung. Das Modell korrigiert das.",
  "warning.ignored_field": "Die Spalte „{path}“ wurde nicht verwendet.",
  "warning.ignored_field.branch_column":
    "Die Spalte „{header}“ wurde nicht verwendet. Nennt sie das entwickelte Pokémon, wähle sie für die Entwicklung.",
  "warning.ignored_field.contradicted_flag":
    "Der Name des Pokémon besagt „{field}“, die Spalte nicht; es gilt der Name.",
  "warning.ignored_field.inapplicable_shadow":
    "Dieses Pokémon kann nicht zu „{value}“ werden, daher wurde „Crypto“ nicht verwendet.",
  "warning.ignored_field.missing_iv": "Die Datei hat zwei IV-Spalten, aber keine für {field}.",
  "warning.ignored_field.superseded":
    "Die Spalte „{key}“ wurde nicht verwendet; {field} kommt aus „{header}“.",
  "warning.ignored_field.unknown_qualifier":
    "„{value}“ ist keine bekannte Form und wurde nicht verwendet. Ist es ein Kostüm, entwickelt sich das Pokémon vielleicht nicht.",
  "warning.ignored_field.unreliable_lucky":
    "Die Spalte „Lucky“ wurde nicht verwendet, weil diese Version von Calcy IV sie falsch füllt.",
  "warning.impossible_cp": "{field} ist {value}, aber es gibt keine WP unter {min}.",
  "warning.impossible_cp.typical_ratio":
    "Kein {name} hat diese WP, daher nutzt die Schätzung den typischen Faktor der Entwicklung. Prüfe die WP.",
  "warning.impossible_evolution": "Das Spiel kennt keine solche Entwicklung von {species}.",
  "warning.inputs_ignored": "Dieses Modell nutzt nicht: {fields}.",
  "warning.not_converged": "Der Abstieg endete vor dem Minimum.",
  "warning.not_converged.lambda_failed":
    "Die Anpassung mit λ = {lambda} schlug fehl und wurde ausgelassen.",
  "warning.odd_row": "WP {cp} → {cp_new} passt weder zur Formel noch zu den anderen Zeilen.",
  "warning.odd_row.large_residual":
    "Der Wert ist {actual}, aber die anderen Zeilen ergeben {predicted}.",
  "warning.other": "Dieses Ergebnis ist vielleicht weniger verlässlich als sonst.",
  "warning.outside_training_range":
    "{field} liegt außerhalb des Trainingsbereichs von {low} bis {high}; das Ergebnis ist unsicher.",
  "warning.overfitting":
    "Das Modell ist bei der Validierung (±{validation_mae}) viel schlechter als im Training (±{train_mae}). Ergänze Zeilen oder nutze eine einfachere Vorlage.",
  "warning.possible_duplicate":
    "Dies ist vielleicht ein zweiter Scan eines Pokémon aus einem früheren Schritt.",
  "warning.preset_left_out": "Nicht getestet, da für diese Zeilen ungeeignet: {presets}.",
  "warning.preset_left_out.no_known_species":
    "Die Spalte „{header}“ nennt kein bekanntes Pokémon, daher gilt eine Kurve für alle.",
  "warning.preset_left_out.no_species_column":
    "Keine Spalte nennt das Pokémon, daher gilt eine Kurve für alle.",
  "warning.redundant_columns":
    "Die Zeilen können diese Terme nicht von anderen unterscheiden: {terms}.",
  "warning.refused_row": "Das Modell hat für diese Zeile keine Prognose.",
  "warning.repeated_rows": "Hier beginnen Zeilen, die andere wiederholen (mindestens {row_count}).",
  "warning.reporter_limit":
    "Ab hier wurden Zeilen ({row_count}) nicht verwendet. Je meldender Person zählen nur die neuesten, höchstens {max_per_evolution} pro Entwicklung.",
  "warning.skipped_row": "{field} ist leer, daher wurde die Zeile übersprungen.",
  "warning.species_lost":
    "Der Standard schätzt {species} nicht mehr.|Der Standard schätzt {count} Arten nicht mehr, darunter {species}.",
  "warning.species_not_trained":
    "Dieses Modell wurde nicht mit diesem Pokémon trainiert; das Ergebnis ist unsicher.",
  "warning.too_few_rows":
    "Es gibt wenige Zeilen ({row_count}), daher erhält das Modell eine einfachere Kurve.",
  "warning.too_few_rows.dropped_terms":
    "„{group}“ hat wenige Zeilen ({row_count}) und erhält daher eine einfachere Kurve.",
  "warning.too_few_rows.multiplier":
    "„{group}“ hat wenige Zeilen ({row_count}) und erhält daher nur einen Multiplikator.",
  "warning.total": "Es gibt insgesamt {total} solche Fälle; die ersten {listed} sind aufgeführt.",
  "warning.uncertain_range":
    "Das Modell hat zu wenige Zeilen für eine Spanne, die 90 % der Ergebnisse enthält.",
  "warning.uncorrected_rows":
    "Ab hier widersprechen Zeilen der Stichprobe ({row_count}) der Formel, sind aber für eine Korrektur zu wenige, zu alt oder zu mehrdeutig.",
  "warning.unknown_branch":
    "Dieses Pokémon hat mehrere Entwicklungen, die die Zeilen des Modells nicht alle unterscheiden.",
  "warning.unknown_branch.later_stage":
    "Das sind die WP einer Entwicklung zu {evolves_to}; sie wurden so gelesen.",
  "warning.unknown_branch.missing_branch":
    "Andere Zeilen von {species} nennen die Entwicklung, diese nicht; daher nutzt sie keine Prognose.",
  "warning.unknown_species":
    "„{value}“ bezeichnet kein eindeutiges Pokémon und zählt daher als eigene Gruppe.",
};
