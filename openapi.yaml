openapi: 3.1.0
info:
  title: evocp
  description: |-
    Predicts a Pokémon GO creature's Combat Power (CP) after evolution, by the game's formula or by a regression fitted to your own evolutions.

    Start with `POST /predict`, which needs no token and no training. Routes that change models or tables, or could reveal uploaded rows, need the bearer token that `evocp token` prints.

    Every error is `application/problem+json`; the schemas `Code` and `Warning` list the codes. Later releases may add keys to responses, and values to any string that lists its current ones as `examples`. Large responses are compressed under `Accept-Encoding`, and a request's body may be compressed with gzip or deflate. `/v2` serves the Open Inference Protocol, which has its own specification.
  license:
    name: MIT
    identifier: MIT
  version: 0.2.0
paths:
  /columns:
    post:
      tags:
      - predictions
      summary: Preview a file's columns
      description: |-
        Lists each header with the field that it is read as and its first values. Unlike `/predict`, it
        succeeds if required columns are missing, so that an app can offer a column picker.
      operationId: preview_columns
      parameters:
      - name: columns
        in: query
        description: 'Field → header in the file: `cp:Before,cp_new:After`, or a JSON object.'
        required: false
        schema:
          type: string
      - name: sheet
        in: query
        description: 'The name of a workbook''s sheet. Default: the first that has the required columns.'
        required: false
        schema:
          type: string
      - name: header
        in: query
        description: 'With `false`, every line is a row, and `columns` maps positions: `species:#1,cp:#2`.'
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/MultipartPreview'
          text/csv:
            schema:
              type: string
            example: |
              Art,CP
              Taubsi,388
        required: true
      responses:
        '200':
          description: The file's columns.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FilePreview'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /drift:
    get:
      tags:
      - models
      summary: Find the evolutions that recent observations contradict
      description: It is the evaluation of `default` with `data=observations` and `by=evolution`.
      operationId: get_drift
      parameters:
      - name: days
        in: query
        description: 'The maximum age of an observation. Default: 7.'
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      responses:
        '200':
          description: The default model's errors, by evolution.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Evaluation'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token lacks the required scope.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - token:
        - train
  /health:
    get:
      tags:
      - service
      summary: Check that the service responds
      description: |-
        It does not query the database: predictions are served from memory, so a replica that has lost its
        database should stay in service.
      operationId: health
      responses:
        '200':
          description: The service is up.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /models:
    get:
      tags:
      - models
      summary: List the models, with their errors
      operationId: list_models
      parameters:
      - name: limit
        in: query
        description: 'The maximum number of models to return. Default: 100.'
        required: false
        schema:
          type: integer
          maximum: 2000
          minimum: 0
      - name: offset
        in: query
        description: 'The number of models to skip. Default: 0.'
        required: false
        schema:
          type: integer
          minimum: 0
      - name: sort
        in: query
        description: '`created`: newest first, the default. `error`: lowest validation MAE first.'
        required: false
        schema:
          type: string
          description: The sort order of a list of entries.
          enum:
          - created
          - error
      - name: If-None-Match
        in: header
        description: The `ETag` of a cached response.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: One page of models.
          headers:
            ETag:
              schema:
                type: string
              description: Changes whenever the response does.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelList'
        '304':
          description: The response still has the tag sent in `If-None-Match`.
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /models/import:
    post:
      tags:
      - models
      summary: Import a model
      description: |-
        Stores an exported model under its own id and name, without activating it. If a different model
        has that id, the response is 409.
      operationId: import_model
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ModelDocument'
            example:
              created_at: 2027-01-07T20:23:15Z
              format: 2
              id: cc9bf44c7abcbdc5
              name: docs-example
              predictor:
                columns: {}
                fit:
                  coverage: 0.8
                  groups:
                  - constant: 597.0
                    is_multiplier: false
                    margin: 1.644092939816065
                    own: []
                    rows: 4
                  growth:
                    constant: 1.0
                    slope: 0.0
                  inputs:
                  - cp
                  shared:
                  - input: 0
                    scale:
                      centre: 339.75
                      high: 486.0
                      low: 194.0
                      reach: 146.25
                      rows: 4
                      unit: 256.0
                    weights:
                    - 448.8527835138661
                group_by: []
                groups:
                - values: ''
                species:
                - pidgey
                species_above_max_cp: []
                target: cp_new
              report:
                details:
                  candidates:
                  - chosen: true
                    errors:
                      test: null
                      train:
                        lecture_error: 0.2196003003379247
                        mae: 0.43833279640026035
                        r2: 0.9999946977867914
                        rmse: 0.4392006006758494
                      validation:
                        lecture_error: 0.5628808756784918
                        mae: 1.0441817828716893
                        r2: 0.9999651643182249
                        rmse: 1.1257617513569835
                    lambda: 0.0
                    preset: linear
                    weights: 2
                  coefficients:
                  - group: null
                    term: intercept
                    value: 1.3057296920468768
                  - group: null
                    term: cp
                    value: 1.7533311856010394
                  headers:
                    cp: cp
                    cp_new: cp_new
                    species: species
                  spec:
                    columns: {}
                    group_by: []
                    intercept: true
                    lambda: 0.0
                    outliers: drop
                    per_group: {}
                    shared:
                      cp: 1
                    solver:
                      method: exact
                    standardize: true
                    target: cp_new
                  test_rows: null
                  warnings:
                  - code: overfitting
                    detail: 'The model overfits: the training MAE is 0.4383, and the validation MAE is 1.044. Use fewer terms, or add rows. Setting `lambda` to "auto" may also help.'
                    params:
                      train_mae: 0.4383
                      validation_mae: 1.044
                  - code: uncertain_range
                    detail: A 90% prediction interval needs 9 independent validation rows. With fewer, this model's intervals cover only 80%. Add rows.
                    params:
                      coverage_percent: 80.0
                      min_rows: 9
                sample:
                  actual:
                  - 682.0
                  - 341.0
                  - 512.0
                  - 853.0
                  columns:
                  - - cp
                    - - 388.0
                      - 194.0
                      - 291.0
                      - 486.0
                  fitted:
                  - 681.6
                  - 341.5
                  - 511.5
                  - 853.4
                  groups:
                  - 0
                  - 0
                  - 0
                  - 0
                  labels:
                  - pidgey
                  residuals:
                  - 0.4018
                  - -0.452
                  - 0.4749
                  - -0.4247
                  series:
                  - 0
                  - 0
                  - 0
                  - 0
                  total_rows: 4
              summary:
                baseline:
                  fit_mae: 1.0441817828716893
                  mae: 13.0
                  model: game
                  rows: 4
                errors:
                  test: null
                  train:
                    lecture_error: 0.2196003003379247
                    mae: 0.43833279640026035
                    r2: 0.9999946977867914
                    rmse: 0.4392006006758494
                  validation:
                    lecture_error: 0.5628808756784918
                    mae: 1.0441817828716893
                    r2: 0.9999651643182249
                    rmse: 1.1257617513569835
                groups: 0
                inputs:
                - cp
                preset: linear
                rows:
                  outliers: 0
                  skipped: 0
                  used: 4
                target: cp_new
              type: evocp-model
        required: true
      responses:
        '200':
          description: The model, which was already stored.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelView'
        '201':
          description: The model, durably stored.
          headers:
            Location:
              schema:
                type: string
              description: The model's path.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelView'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token lacks the required scope.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - token:
        - admin
  /models/{ref}:
    get:
      tags:
      - models
      summary: Get a model with its details
      description: Requires the token, because weights and warnings can reveal uploaded rows.
      operationId: get_model
      parameters:
      - name: ref
        in: path
        description: An id, `default`, or a name. A name resolves to the newest model that has it.
        required: true
        schema:
          type: string
        example: docs-example
      - name: If-None-Match
        in: header
        description: The `ETag` of a cached response.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The model.
          headers:
            ETag:
              schema:
                type: string
              description: Changes whenever the response does.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelView'
        '304':
          description: The response still has the tag sent in `If-None-Match`.
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token lacks the required scope.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - token:
        - train
    delete:
      tags:
      - models
      summary: Delete a model
      description: A built-in model, the default, and a name that several models share are rejected with 409.
      operationId: delete_model
      parameters:
      - name: ref
        in: path
        description: An id, `default`, or a name. A name resolves to the newest model that has it.
        required: true
        schema:
          type: string
        example: docs-example
      responses:
        '204':
          description: The model is durably deleted.
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token lacks the required scope.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - token:
        - admin
  /models/{ref}/activate:
    post:
      tags:
      - models
      summary: Make a model the default
      description: |-
        The default serves predictions that name no model. To roll back, activate an earlier model.
        A model whose target is not `cp_new` is rejected with 409.
      operationId: activate_model
      parameters:
      - name: ref
        in: path
        description: An id, `default`, or a name. A name resolves to the newest model that has it.
        required: true
        schema:
          type: string
        example: docs-example
      responses:
        '200':
          description: The model is durably the default.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Activation'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token lacks the required scope.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - token:
        - admin
  /models/{ref}/evaluate:
    post:
      tags:
      - models
      summary: Score a model on labelled rows
      description: |-
        It takes `data` as `/train` does, reads only `columns` from a spec, and stores nothing. With
        `compare=game` it shows whether a fit beats the formula. `default` is scored as `/predict` answers,
        with the rows that it leaves to `game`.
      operationId: evaluate_model
      parameters:
      - name: ref
        in: path
        description: An id, `default`, or a name. A name resolves to the newest model that has it.
        required: true
        schema:
          type: string
        example: docs-example
      - name: data
        in: query
        description: Uses the stored observations. The body is then empty, or has no `data`.
        required: false
        schema:
          type: string
          enum:
          - observations
      - name: since
        in: query
        description: 'With `data`: the earliest `observed_at`, as a date or a timestamp.'
        required: false
        schema:
          type: string
      - name: columns
        in: query
        description: 'Field → header in the file: `cp:Before,cp_new:After`, or a JSON object.'
        required: false
        schema:
          type: string
      - name: sheet
        in: query
        description: 'The name of a workbook''s sheet. Default: the first that has the required columns.'
        required: false
        schema:
          type: string
      - name: header
        in: query
        description: 'With `false`, every line is a row, and `columns` maps positions: `species:#1,cp:#2`.'
        required: false
        schema:
          type: boolean
      - name: compare
        in: query
        description: 'A second model, by id or name. Adds `comparison`: both models on the rows that both predict.'
        required: false
        schema:
          type: string
      - name: residuals
        in: query
        description: |-
          Adds `residuals`, with one entry for each row. With `Accept: text/csv` they are the whole
          response. The rows are then limited as a batch prediction's are. Default: false.
        required: false
        schema:
          type: boolean
      - name: by
        in: query
        description: Adds `groups`, with each evolution's errors and whether it is contradicted, and `unknown_species`.
        required: false
        schema:
          type: string
          enum:
          - evolution
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/JsonUpload'
            example:
              data:
              - cp: 388
                cp_new: 682
                species: Pidgey
              - cp: 194
                cp_new: 341
                species: Pidgey
              - cp: 291
                cp_new: 512
                species: Pidgey
              - cp: 486
                cp_new: 853
                species: Pidgey
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/MultipartUpload'
          text/csv:
            schema:
              type: string
            example: |
              species,cp,cp_new
              Pidgey,388,682
              Pidgey,194,341
              Pidgey,291,512
              Pidgey,486,853
        required: true
      responses:
        '200':
          description: The model's errors on these rows.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Evaluation'
            text/csv:
              schema:
                type: string
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token lacks the required scope.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - token:
        - train
  /models/{ref}/export:
    get:
      tags:
      - models
      summary: Export a model
      description: The document has the weights and the report, which includes a sample of the training rows.
      operationId: export_model
      parameters:
      - name: ref
        in: path
        description: An id, `default`, or a name. A name resolves to the newest model that has it.
        required: true
        schema:
          type: string
        example: docs-example
      responses:
        '200':
          description: The document, as an attachment.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelDocument'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token lacks the required scope.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - token:
        - train
  /models/{ref}/plots/{plot}.svg:
    get:
      tags:
      - models
      summary: Plot a fit
      description: |-
        `fit`: points and curves. `residuals`: errors against the prediction and each input.
        `candidates`: error against complexity. `lambda`: errors along a sweep of λ. `descent`: the loss
        by step. `prior`: the levels and IVs that a calibrated model learned. A model's `plots` lists
        those that it has; for another, the 404 gives the reason.
      operationId: plot_model
      parameters:
      - name: ref
        in: path
        description: A fit's id or name, or `default`.
        required: true
        schema:
          type: string
        example: docs-example
      - name: plot
        in: path
        description: The kind of plot.
        required: true
        schema:
          type: string
          description: A plot of a model.
          enum:
          - fit
          - residuals
          - candidates
          - lambda
          - descent
          - prior
        example: fit
      - name: If-None-Match
        in: header
        description: The `ETag` of a cached response.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The plot.
          headers:
            ETag:
              schema:
                type: string
              description: Changes whenever the response does.
          content:
            image/svg+xml:
              schema:
                type: string
        '304':
          description: The response still has the tag sent in `If-None-Match`.
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token lacks the required scope.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - token:
        - train
  /observations:
    get:
      tags:
      - observations
      summary: List the stored observations
      description: 'Under `Accept: text/csv`, the response has every match, as a file that `/train` reads.'
      operationId: list_observations
      parameters:
      - name: since
        in: query
        description: 'The earliest `observed_at`: a date or a timestamp.'
        required: false
        schema:
          type: string
      - name: species
        in: query
        description: The id or name of the species before evolution.
        required: false
        schema:
          type: string
      - name: reporter
        in: query
        description: The `reporter`, exactly.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'The maximum number of rows in a JSON page. Default: 100.'
        required: false
        schema:
          type: integer
          maximum: 2000
          minimum: 0
      - name: after
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The matching observations, oldest first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ObservationList'
            text/csv:
              schema:
                type: string
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token lacks the required scope.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - token:
        - train
    post:
      tags:
      - observations
      summary: Store evolutions that players observed
      description: |-
        The body is one JSON object, or rows in any format of `/predict/batch`. A row with a known `id`
        is not stored again, so a retry is safe.
      operationId: store_observations
      parameters:
      - name: columns
        in: query
        description: 'Field → header in the file: `cp:Before,cp_new:After`, or a JSON object.'
        required: false
        schema:
          type: string
      - name: sheet
        in: query
        description: 'The name of a workbook''s sheet. Default: the first that has the required columns.'
        required: false
        schema:
          type: string
      - name: header
        in: query
        description: 'With `false`, every line is a row, and `columns` maps positions: `species:#1,cp:#2`.'
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/json:
            schema:
              type: array
              items:
                $ref: '#/components/schemas/LabelledRow'
            example:
            - cp: 388
              cp_new: 682
              id: a-1
              reporter: player-7
              species: Pidgey
          text/csv:
            schema:
              type: string
            example: |
              species,cp,cp_new
              Pidgey,388,682
        required: true
      responses:
        '200':
          description: The valid rows are durably stored.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ObservationReceipt'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token lacks the required scope.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - token:
        - observe
    delete:
      tags:
      - observations
      summary: Delete observations
      description: It requires `reporter` or `before`. Models that were trained on the rows do not change.
      operationId: delete_observations
      parameters:
      - name: reporter
        in: query
        description: Deletes only the rows of this `reporter`.
        required: false
        schema:
          type: string
        example: ash
      - name: before
        in: query
        description: 'Deletes only the rows with an earlier `observed_at`: a date or a timestamp.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The rows are deleted.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ObservationDeletion'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token lacks the required scope.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - token:
        - admin
  /openapi.json:
    get:
      tags:
      - service
      summary: Get this document
      operationId: openapi
      responses:
        '200':
          description: The OpenAPI document.
          content:
            application/json:
              schema:
                type: object
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /plan:
    post:
      tags:
      - predictions
      summary: Plan which Pokémon to evolve with a stock of candy
      description: |-
        Selects, in each family, at most one evolution for each Pokémon. Branches that the player cannot
        choose between count as one, at their expected CP. A league goal also plans power-ups.
      operationId: create_plan
      parameters:
      - name: model
        in: query
        description: 'A model''s id or name. Default: the default model.'
        required: false
        schema:
          type: string
      - name: lang
        in: query
        description: The language of names, as for `/predict`.
        required: false
        schema:
          type: string
      - name: columns
        in: query
        description: 'Field → header in the file: `cp:Before,species:Mon`, or a JSON object.'
        required: false
        schema:
          type: string
      - name: sheet
        in: query
        description: 'The name of a workbook''s sheet. Default: the first that has the required columns.'
        required: false
        schema:
          type: string
      - name: header
        in: query
        description: 'With `false`, every line is a row, and `columns` maps positions: `species:#1,cp:#2`.'
        required: false
        schema:
          type: boolean
      - name: max_level
        in: query
        description: 'For a league goal: the highest level to power up to, as for `/predict`.'
        required: false
        schema:
          type: number
          format: double
      - name: iv_floor
        in: query
        description: 'For a league goal: the lowest IV that a rank counts, as for `/predict`.'
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PlanRequest'
            example:
              box:
              - cp: 388
                species: Pidgey
              - cp: 210
                species: Pidgey
              candy:
                pidgey: 70
              goal: strongest
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/MultipartPlan'
        required: true
      responses:
        '200':
          description: The plan for each family.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Plan'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /predict:
    post:
      tags:
      - predictions
      summary: Predict CP after evolution
      description: For one Pokémon. This route also accepts any body of `/predict/batch`.
      operationId: predict
      parameters:
      - name: model
        in: query
        description: 'A model''s id or name, such as `game` or `game-2016`. Default: the default model.'
        required: false
        schema:
          type: string
      - name: lang
        in: query
        description: |-
          The language of names: de, en, es, fr, ja, ko, ru, th, zh-Hans or zh-Hant. Default: that of
          `Accept-Language`, or English.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          Sorts a batch, best first, with rejected rows last. `rank` is that in the first of `leagues`,
          with the rows that reach its cap first.
        required: false
        schema:
          type: string
          description: 'The sort key of a batch: best first, with rejected rows last.'
          enum:
          - cp_per_candy
          - predicted_cp
          - rank
      - name: columns
        in: query
        description: 'Field → header in the file: `cp:Before,species:Mon`, or a JSON object.'
        required: false
        schema:
          type: string
      - name: sheet
        in: query
        description: 'The name of a workbook''s sheet. Default: the first that has the required columns.'
        required: false
        schema:
          type: string
      - name: header
        in: query
        description: 'With `false`, every line is a row, and `columns` maps positions: `species:#1,cp:#2`.'
        required: false
        schema:
          type: boolean
      - name: evolves_to
        in: query
        description: The `evolves_to` of each row that has none.
        required: false
        schema:
          type: string
          enum:
          - strongest
          - best_rank
      - name: echo
        in: query
        description: Adds `input` to each JSON row of a batch.
        required: false
        schema:
          type: boolean
      - name: include
        in: query
        description: |-
          Comma-separated: `matches` adds the levels and IVs that match, `hp` each evolution's HP,
          `current` the Pokémon as it is, and `mega` the Mega and Primal forms.
        required: false
        schema:
          type: string
      - name: target_level
        in: query
        description: 'Adds `power_up` to each evolution: its CP at this level, from 1 to 50, and the cost.'
        required: false
        schema:
          type: number
          format: double
      - name: leagues
        in: query
        description: 'Comma-separated: `little`, `great`, `ultra` or `master`. Adds `leagues` to each evolution.'
        required: false
        schema:
          type: string
      - name: max_level
        in: query
        description: 'The level, from 40 to 50, at which league entries stop. Default: 50.'
        required: false
        schema:
          type: number
          format: double
      - name: iv_floor
        in: query
        description: 'A rank counts only the sets of IVs that are all at least this, from 0 to 15. Default: 0.'
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: purify
        in: query
        description: The results of every shadow row are those after purifying.
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Pokemon'
            examples:
              alone:
                summary: From CP alone
                value:
                  cp: 388
                  species: Pidgey
              clues:
                summary: With optional inputs
                value:
                  cp: 612
                  species: Eevee
                  stardust: 2500
                  stars: 4
        required: true
      responses:
        '200':
          description: The prediction.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /predict/batch:
    post:
      tags:
      - predictions
      summary: Predict a box
      description: |-
        An invalid row gets its own `error` and affects no other. For CSV, the response is the same rows
        with added columns, or the JSON array under `Accept: application/json`. A file may also be sent
        as the `multipart/form-data` part `data`.
      operationId: predict_batch
      parameters:
      - name: model
        in: query
        description: 'A model''s id or name, such as `game` or `game-2016`. Default: the default model.'
        required: false
        schema:
          type: string
      - name: lang
        in: query
        description: |-
          The language of names: de, en, es, fr, ja, ko, ru, th, zh-Hans or zh-Hant. Default: that of
          `Accept-Language`, or English.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          Sorts a batch, best first, with rejected rows last. `rank` is that in the first of `leagues`,
          with the rows that reach its cap first.
        required: false
        schema:
          type: string
          description: 'The sort key of a batch: best first, with rejected rows last.'
          enum:
          - cp_per_candy
          - predicted_cp
          - rank
      - name: columns
        in: query
        description: 'Field → header in the file: `cp:Before,species:Mon`, or a JSON object.'
        required: false
        schema:
          type: string
      - name: sheet
        in: query
        description: 'The name of a workbook''s sheet. Default: the first that has the required columns.'
        required: false
        schema:
          type: string
      - name: header
        in: query
        description: 'With `false`, every line is a row, and `columns` maps positions: `species:#1,cp:#2`.'
        required: false
        schema:
          type: boolean
      - name: evolves_to
        in: query
        description: The `evolves_to` of each row that has none.
        required: false
        schema:
          type: string
          enum:
          - strongest
          - best_rank
      - name: fields
        in: query
        description: |-
          Comma-separated top-level keys or added CSV columns. Only they, `row`, `id` and `error` are
          returned, so a client must not require the other keys.
        required: false
        schema:
          type: string
      - name: echo
        in: query
        description: Adds `input` to each JSON row of a batch.
        required: false
        schema:
          type: boolean
      - name: include
        in: query
        description: |-
          Comma-separated: `matches` adds the levels and IVs that match, `hp` each evolution's HP,
          `current` the Pokémon as it is, and `mega` the Mega and Primal forms.
        required: false
        schema:
          type: string
      - name: target_level
        in: query
        description: 'Adds `power_up` to each evolution: its CP at this level, from 1 to 50, and the cost.'
        required: false
        schema:
          type: number
          format: double
      - name: leagues
        in: query
        description: 'Comma-separated: `little`, `great`, `ultra` or `master`. Adds `leagues` to each evolution.'
        required: false
        schema:
          type: string
      - name: max_level
        in: query
        description: 'The level, from 40 to 50, at which league entries stop. Default: 50.'
        required: false
        schema:
          type: number
          format: double
      - name: iv_floor
        in: query
        description: 'A rank counts only the sets of IVs that are all at least this, from 0 to 15. Default: 0.'
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: purify
        in: query
        description: The results of every shadow row are those after purifying.
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/json:
            schema:
              type: array
              items:
                $ref: '#/components/schemas/Pokemon'
            example:
            - cp: 200
              species: Weedle
            - cp: 500
              species: 妙蛙种子
          text/csv:
            schema:
              type: string
            example: |
              species,cp
              Pidgey,388
              Eevee,612
        required: true
      responses:
        '200':
          description: One result for each row.
          headers:
            Evocp-Columns:
              schema:
                type: string
              description: 'For CSV: which header was read as what, as a query string such as `cp=CP&species=Name`.'
            Evocp-Sheet:
              schema:
                type: string
              description: 'For a workbook: the percent-encoded name of the sheet that was read.'
          content:
            application/json:
              schema:
                type: array
                items:
                  $ref: '#/components/schemas/BatchRow'
            text/csv:
              schema:
                type: string
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /presets:
    get:
      tags:
      - models
      summary: List the presets
      operationId: list_presets
      responses:
        '200':
          description: The presets, by name.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PresetList'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /species:
    get:
      tags:
      - species
      summary: Search species by name or number
      description: |-
        Names in the requested language rank before the others, prefix matches before substring matches,
        and fuzzy matches last.
      operationId: search_species
      parameters:
      - name: q
        in: query
        description: A Pokédex number, or part of a name in any language. Without it, all species are listed.
        required: false
        schema:
          type: string
        example: pid
      - name: limit
        in: query
        description: 'The maximum number of species. Default: 20 for a search, and otherwise all.'
        required: false
        schema:
          type: integer
          maximum: 2000
          minimum: 0
      - name: lang
        in: query
        description: |-
          The language of names: de, en, es, fr, ja, ko, ru, th, zh-Hans or zh-Hant. Default: that of
          `Accept-Language`, or English.
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: The `ETag` of a cached response.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The matching species.
          headers:
            ETag:
              schema:
                type: string
              description: Changes whenever the response does.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SpeciesList'
        '304':
          description: The response still has the tag sent in `If-None-Match`.
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /species/{id}:
    get:
      tags:
      - species
      summary: Get one species
      operationId: get_species
      parameters:
      - name: id
        in: path
        description: An id, or a name in any language.
        required: true
        schema:
          type: string
        example: pidgey
      - name: lang
        in: query
        description: The language of names, as for a search.
        required: false
        schema:
          type: string
      - name: leagues
        in: query
        description: 'Comma-separated: `little`, `great`, `ultra` or `master`. Adds `leagues` to each evolution.'
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: The `ETag` of a cached response.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The species.
          headers:
            ETag:
              schema:
                type: string
              description: Changes whenever the response does.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SpeciesView'
        '304':
          description: The response still has the tag sent in `If-None-Match`.
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /tables:
    get:
      tags:
      - tables
      summary: Describe the game tables in use
      operationId: get_tables
      responses:
        '200':
          description: The tables in use.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TablesSummary'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    put:
      tags:
      - tables
      summary: Replace the game tables with those of a game master
      description: Other replicas use them from their next poll. Stored models keep working.
      operationId: upload_tables
      parameters:
      - name: dry_run
        in: query
        description: Returns the same response, and stores nothing.
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
              description: The game's `GAME_MASTER.json`, plain or gzipped, of up to 64 MiB after decompression.
        required: true
      responses:
        '200':
          description: The new tables, durably stored unless it is a dry run.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TablesUpdate'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token lacks the required scope.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - token:
        - admin
    delete:
      tags:
      - tables
      summary: Return to the configured game tables
      operationId: delete_tables
      responses:
        '204':
          description: No uploaded tables are stored.
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token lacks the required scope.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - token:
        - admin
  /train:
    post:
      tags:
      - models
      summary: Fit a model to evolutions, and store it
      description: |-
        Only the rows are required. A query parameter overrides the spec's key of the same name. If the
        content type is none of those below, a leading `{` or `[` distinguishes JSON from CSV. A
        failed training stores nothing, and the default model changes only with `activate`.
      operationId: train
      parameters:
      - name: preset
        in: query
        description: The preset to extend. Without one, and without terms in the spec, it is `auto`.
        required: false
        schema:
          type: string
        example: species
      - name: name
        in: query
        description: |-
          A name to refer to the model by. Several models may share one; it then means the newest.
          A name that is in use requires the scope `admin`.
        required: false
        schema:
          type: string
          maxLength: 64
          minLength: 1
        example: docs-example
      - name: target
        in: query
        description: |-
          The numeric column to predict. Default: `cp_new`. With no preset and no terms, on data without
          `species` and `cp`, the model is a linear fit in every other numeric column but identifiers.
        required: false
        schema:
          type: string
      - name: lambda
        in: query
        description: A number, numbers to choose from such as `0,1,10`, or `auto`.
        required: false
        schema:
          type: string
      - name: standardize
        in: query
        description: Scales terms to unit variance for the penalty and for gradient descent.
        required: false
        schema:
          type: boolean
      - name: outliers
        in: query
        description: 'Whether to drop likely typos. Default: `drop` if the target is `cp_new`, and else `keep`.'
        required: false
        schema:
          type: string
          description: Whether likely typos are removed before the fit.
          enum:
          - drop
          - keep
      - name: data
        in: query
        description: Uses the stored observations. The body is then empty, or has no `data`.
        required: false
        schema:
          type: string
          enum:
          - observations
      - name: since
        in: query
        description: 'With `data`: the earliest `observed_at`, as a date or a timestamp.'
        required: false
        schema:
          type: string
      - name: file_name
        in: query
        description: The name of the uploaded file, to store with the model. It is cut at 60 characters.
        required: false
        schema:
          type: string
      - name: activate
        in: query
        description: |-
          Makes the new model the default. With `if_better`, only if its held-out error is below the
          default's on the same rows. Both require the scope `admin`. Default: false.
        required: false
        schema:
          type: string
          enum:
          - 'true'
          - 'false'
          - if_better
      - name: columns
        in: query
        description: 'Field name → header: `cp:Before,cp_new:After`, or a JSON object.'
        required: false
        schema:
          type: string
      - name: sheet
        in: query
        description: 'The name of a workbook''s sheet. Default: the first that has the required columns.'
        required: false
        schema:
          type: string
      - name: header
        in: query
        description: 'With `false`, every line is a row, and `columns` maps positions: `species:#1,cp:#2`.'
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/JsonUpload'
            example:
              data:
              - cp: 388
                cp_new: 682
                species: Pidgey
              - cp: 194
                cp_new: 341
                species: Pidgey
              - cp: 291
                cp_new: 512
                species: Pidgey
              - cp: 486
                cp_new: 853
                species: Pidgey
              spec:
                group_by:
                - species
                per_group:
                  cp: 1
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/MultipartUpload'
          text/csv:
            schema:
              type: string
            example: |
              species,cp,cp_new
              Pidgey,388,682
              Pidgey,194,341
              Pidgey,291,512
              Pidgey,486,853
        required: true
      responses:
        '201':
          description: The model, durably stored.
          headers:
            Location:
              schema:
                type: string
              description: The model's path.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelView'
        '401':
          description: The token is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The token lacks the required scope.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: An error; its `code` says which.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - token:
        - train
components:
  schemas:
    Activation:
      type: object
      description: The new default model.
      required:
      - preset
      - target
      - inputs
      - rows
      - groups
      - errors
      - base
      - baseline
      - id
      - name
      - kind
      - created_at
      - is_default
      - predict_url
      - warnings
      properties:
        preset:
          type:
          - string
          - 'null'
          description: |-
            The preset that was fitted; for a choice such as `auto`, the one that was selected. Null if
            the spec has its own terms.
          example: species
        target:
          type:
          - string
          - 'null'
          description: The column that it predicts; null if the model is damaged.
          example: cp_new
        inputs:
          type: array
          items:
            type: string
          description: The fields that a prediction requires.
          example:
          - species
          - cp
        rows:
          oneOf:
          - $ref: '#/components/schemas/RowCounts'
            description: The training rows; null for a built-in model.
          - type: 'null'
        groups:
          type: integer
          description: 'The number of groups: 0 without `group_by`, and for a built-in model the species that evolve.'
          minimum: 0
        errors:
          oneOf:
          - $ref: '#/components/schemas/Errors'
            description: Null for a built-in model, which was not trained; evaluate it instead.
          - type: 'null'
        base:
          oneOf:
          - $ref: '#/components/schemas/BaseModel'
            description: The formula that it calibrates; null for a plain regression and a built-in model.
          - type: 'null'
        baseline:
          oneOf:
          - $ref: '#/components/schemas/Baseline'
            description: Null where no formula applies, or no row could be held out.
          - type: 'null'
        id:
          type: string
          description: Unique and immutable.
          example: 5f1c0de4a7b39e28
        name:
          type:
          - string
          - 'null'
          description: The name given at training, if any.
          example: docs-example
        kind:
          $ref: '#/components/schemas/ModelKind'
        created_at:
          type:
          - string
          - 'null'
          format: date-time
          description: Null for a built-in or damaged model.
        is_default:
          type: boolean
          description: Whether it serves requests that name no model.
        predict_url:
          type: string
          description: The URL that predicts with this model.
          example: /predict?model=5f1c0de4a7b39e28
        tables_version:
          type: string
          description: Present for a built-in model. It changes whenever the game tables do.
        damage:
          type: string
          description: 'Present if the stored model cannot be read: the cause and the remedy.'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: Lists the species that only the previous default predicted.
    BaseModel:
      type: string
      description: 'A built-in model: the formula with one version of the game''s tables.'
      examples:
      - game
      - game-2016
    Baseline:
      type: object
      description: The better formula's error beside the fit's, on the same held-out rows and the same inputs.
      required:
      - model
      - optional_inputs
      - rows
      - mae
      - fit_mae
      properties:
        model:
          $ref: '#/components/schemas/BaseModel'
        optional_inputs:
          type: array
          items:
            type: string
          description: |-
            The inputs besides species, branch and CP that both were given. With level and IVs, the
            formula is exact.
        rows:
          type: integer
          description: 'The rows that were compared: at most 2,000 of those that both can predict.'
          minimum: 0
        mae:
          type: number
          format: double
          description: The formula's MAE.
        fit_mae:
          type: number
          format: double
          description: The fit's held-out MAE. The fit is better than the formula if this is below `mae`.
    BatchRow:
      type: object
      description: 'The result for one row of a batch: `error`, or else the keys of a prediction.'
      required:
      - row
      properties:
        model:
          type: string
          description: 'The id of the model that predicted: `game`, if the default model cannot predict the species.'
          example: game
        source:
          type: string
          description: 'For a calibrated model: `formula`, or `regression` if the result passes through a corrected step.'
        species:
          type: string
          description: The species' id; null if a fit was given none, or one that the game does not have.
          example: pidgey
        name:
          type: string
          description: The species' name, in the requested language.
          example: Pidgey
        family:
          type: string
          description: The id of the ordinary form of the lowest-numbered species that shares its candy.
          example: pidgey
        cp:
          type: number
          format: double
          description: The current CP; null if the request has IVs that allow several.
          example: 388
        evolves_to:
          type: string
          description: The evolution that the top-level values refer to; null if several are open, or it is not known.
          example: pidgeotto
        predicted_cp:
          type: integer
          format: int64
          description: CP after evolving; the expected value if several branches are open. Absent for a fit of another target.
          example: 682
          minimum: 0
        low:
          type: number
          format: double
          description: The lower bound of the range, over all open branches. An integer, for a CP.
          example: 682
        high:
          type: number
          format: double
          description: The upper bound of the range.
          example: 737
        raw:
          type: number
          format: double
          description: A fit's unrounded value.
        coverage:
          type: number
          format: double
          description: |-
            The probability that the range contains the outcome: 1 for a formula, 0.9 for a fit or a corrected
            step, and less for too few rows to guarantee that. Null if the fit had no row of the species.
          example: 1.0
        candy:
          type: number
          format: double
          description: The candy needed; the expected value if several branches are open.
          example: 12
        cp_per_candy:
          type: number
          format: double
          description: CP gained for each candy spent; null if no candy is needed.
          example: 24.5
        matches:
          $ref: '#/components/schemas/Matches'
        purification:
          $ref: '#/components/schemas/Purification'
        evolutions:
          type: array
          items:
            $ref: '#/components/schemas/EvolutionPrediction'
          description: Every branch and later stage that the model can predict.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: Conditions that make this prediction less reliable.
        id:
          description: 'The request''s `id`: a string, or an integer.'
        row:
          type: integer
          description: The 1-based position of the row in the request.
          minimum: 0
        error:
          $ref: '#/components/schemas/Problem'
        input:
          $ref: '#/components/schemas/RowInput'
          description: With `echo=true`.
    Candidate:
      type: object
      description: One preset and λ that a training evaluated.
      required:
      - preset
      - lambda
      - weights
      - errors
      - chosen
      properties:
        preset:
          type:
          - string
          - 'null'
          description: Null for a spec with its own terms, or one that changes those of its preset.
          example: species
        lambda:
          type: number
          format: double
          description: The L2 penalty.
        weights:
          type: integer
          description: The number of weights.
          minimum: 0
        errors:
          $ref: '#/components/schemas/Errors'
        chosen:
          type: boolean
          description: Whether this candidate was selected.
    Code:
      type: string
      description: |
        The error code.

        | Code | Status | Meaning |
        | --- | --- | --- |
        | `bad_request` | 400 | The request is truncated, or its URI, framing or compression is invalid. |
        | `invalid_json` | 400 | The body or the spec is not JSON. |
        | `unreadable_file` | 400 | The file is empty, a workbook or not text, or has an unclosed quote. |
        | `unauthorized` | 401 | The route needs the service's bearer token, and it was missing or wrong. |
        | `insufficient_scope` | 403 | The token lacks the scope that the detail names. |
        | `route_not_found` | 404 | The path is not part of the API. |
        | `model_not_found` | 404 | No model has this id or name. |
        | `species_not_found` | 404 | No single species has this id or name. |
        | `plot_not_found` | 404 | There is no such plot, or this model cannot have it. |
        | `method_not_allowed` | 405 | The route accepts only the methods in the `Allow` header. |
        | `too_slow` | 408 | The headers or the body arrived too slowly. |
        | `model_is_default` | 409 | The default model cannot be deleted until another is activated. |
        | `model_is_built_in` | 409 | A built-in model cannot be deleted or exported. |
        | `wrong_target` | 409 | Only a model whose target is `cp_new` can be the default. |
        | `model_id_conflict` | 409 | A different model has the id of the imported one. |
        | `ambiguous_model` | 409 | A deletion requires the id of one of them. |
        | `too_many_models` | 409 | The number of stored models has reached `limits.models`. |
        | `too_many_observations` | 409 | The number of stored observations would exceed `limits.observations`. |
        | `too_large` | 413 | The request exceeds one of the service's limits. |
        | `unsupported_encoding` | 415 | The body is compressed with something other than gzip or deflate. |
        | `invalid_parameter` | 422 | A query parameter is unknown, repeated or has an invalid value. |
        | `invalid_spec` | 422 | A key of the spec is unknown or has an invalid value, or the preset is unknown. |
        | `invalid_model` | 422 | The imported document is not a valid model of a supported format. |
        | `invalid_game_master` | 422 | The body is not a game master, or lacks most species. |
        | `invalid_rows` | 422 | The rows are absent, or one has the wrong shape, such as more cells than the header. |
        | `missing_column` | 422 | No header of the file names a column that the model needs. |
        | `missing_input` | 422 | The request lacks a field that the model needs. |
        | `invalid_value` | 422 | A value has the wrong type, is ambiguous or is out of range. |
        | `too_few_rows` | 422 | There are fewer usable rows than the fit or the evaluation needs. |
        | `model_too_large` | 422 | The fit has more groups, sums or descent steps than the service allows. |
        | `diverged` | 422 | The learning rate is too high. The detail names one that converges. |
        | `overflow` | 422 | The data's values are too large for these powers. |
        | `unknown_species` | 422 | No species has this name; see `suggestions`. |
        | `ambiguous_species` | 422 | Several species have this name; see `suggestions`. |
        | `unknown_form` | 422 | The species has no such form; see `suggestions`. |
        | `not_in_model` | 422 | The training data lacks this species, evolution or group. |
        | `final_form` | 422 | This Pokémon does not evolve. |
        | `impossible_evolution` | 422 | This Pokémon cannot become the one in `evolves_to`. |
        | `impossible_clues` | 422 | No level and IVs of this species match all the inputs. |
        | `busy` | 429 | A concurrency limit is reached. Retry after `Retry-After` seconds. |
        | `headers_too_large` | 431 | The URI and headers exceed the size or count limit. |
        | `internal` | 500 | An internal error. The log has its cause and the request id. |
        | `model_damaged` | 503 | The stored model is corrupt, or was written by a later release. |
        | `too_many_connections` | 503 | The number of connections has reached `server.connections`. |
        | `database_unavailable` | 503 | The database is unreachable. Predictions are served from memory. |
        | `disk_full` | 507 | The database's disk is full, and the change was not stored. |
      examples:
      - bad_request
      - invalid_json
      - unreadable_file
      - unauthorized
      - insufficient_scope
      - route_not_found
      - model_not_found
      - species_not_found
      - plot_not_found
      - method_not_allowed
      - too_slow
      - model_is_default
      - model_is_built_in
      - wrong_target
      - model_id_conflict
      - ambiguous_model
      - too_many_models
      - too_many_observations
      - too_large
      - unsupported_encoding
      - invalid_parameter
      - invalid_spec
      - invalid_model
      - invalid_game_master
      - invalid_rows
      - missing_column
      - missing_input
      - invalid_value
      - too_few_rows
      - model_too_large
      - diverged
      - overflow
      - unknown_species
      - ambiguous_species
      - unknown_form
      - not_in_model
      - final_form
      - impossible_evolution
      - impossible_clues
      - busy
      - headers_too_large
      - internal
      - model_damaged
      - too_many_connections
      - database_unavailable
      - disk_full
    Coefficient:
      type: object
      description: A weight, in the columns' own units.
      required:
      - group
      - term
      - value
      properties:
        group:
          type:
          - string
          - 'null'
          description: Null for a shared term, and in a model without groups.
          example: pidgey
        term:
          type: string
          description: '`intercept`, a column, or a power such as `cp^2`.'
          example: cp
        value:
          type: number
          format: double
          description: The multiplier of the term.
          example: 1.87
    ComparedModel:
      type: object
      description: One model of a comparison.
      required:
      - model
      - errors
      - coverage
      properties:
        model:
          type: string
          description: The model's id.
        errors:
          oneOf:
          - $ref: '#/components/schemas/ErrorFigures'
            description: Null if `rows` is 0.
          - type: 'null'
        coverage:
          type:
          - number
          - 'null'
          format: double
          description: The fraction of the rows within the model's range; null if `rows` is 0.
    Comparison:
      type: object
      description: Two models' metrics on the rows that both predict.
      required:
      - rows
      - models
      properties:
        rows:
          type: integer
          description: The number of such rows.
          minimum: 0
        models:
          type: array
          items:
            $ref: '#/components/schemas/ComparedModel'
          description: The evaluated model, and then the compared one.
    Correction:
      type: object
      description: The correction of one evolution step.
      required:
      - species
      - evolves_to
      - basis
      - factor
      - coverage
      - lapsed
      properties:
        species:
          type: string
          description: The id of the species that evolves.
          example: pidgey
        evolves_to:
          type:
          - string
          - 'null'
          description: The id of the result; null for every first-stage evolution.
          example: pidgeotto
        basis:
          type: string
          description: 'What `factor` multiplies: `formula`, or `cp` for a plain ratio.'
          example: formula
        factor:
          type: number
          format: double
          description: The multiplier of the estimate.
          example: 1.1
        coverage:
          type: number
          format: double
          description: The probability that the corrected range contains the outcome.
          example: 0.9
        lapsed:
          type: boolean
          description: |-
            Whether the game tables have changed the step's base stats since the training. The formula
            then predicts it without this correction.
    Cutoffs:
      type: object
      description: CPs before evolving. Each is null if there is no such CP, or the league has no cap.
      required:
      - safe_cp
      - max_cp
      properties:
        safe_cp:
          type:
          - integer
          - 'null'
          format: int32
          description: The highest CP at or below which every Pokémon stays within the cap.
          example: 512
          minimum: 0
        max_cp:
          type:
          - integer
          - 'null'
          format: int32
          description: The highest CP at which any Pokémon stays within the cap.
          example: 572
          minimum: 0
    Descent:
      type: object
      description: The result and trace of a descent.
      required:
      - iterations
      - converged
      - learning_rate
      - trace
      properties:
        iterations:
          type: integer
          format: int64
          description: The steps taken.
          minimum: 0
        converged:
          type: boolean
          description: Whether it reached the minimum of the loss.
        learning_rate:
          type: number
          format: double
          description: The step size that was used.
        trace:
          type: array
          items:
            $ref: '#/components/schemas/TracePoint'
          description: The loss by iteration, subsampled to a few hundred points.
        surface:
          $ref: '#/components/schemas/LossSurface'
          description: The loss around the path, for a model of exactly two weights.
    ErrorFigures:
      type: object
      description: Error metrics of a set of predictions.
      required:
      - mae
      - rmse
      - r2
      - lecture_error
      properties:
        mae:
          type: number
          format: double
          description: Mean absolute error, the criterion of model selection.
        rmse:
          type: number
          format: double
          description: Root mean squared error.
        r2:
          type:
          - number
          - 'null'
          format: double
          description: The fraction of the target's variance that is explained; null if the target is constant.
        lecture_error:
          type: number
          format: double
          description: √(Σe²)/n, the lecture's "average error". It decreases with n at a constant RMSE.
    Errors:
      type: object
      description: A fit's errors on the training, validation and test rows.
      required:
      - train
      - validation
      - test
      properties:
        train:
          $ref: '#/components/schemas/ErrorFigures'
          description: On the rows that it was fitted to.
        validation:
          oneOf:
          - $ref: '#/components/schemas/ErrorFigures'
            description: Cross-validated. A row that is alone in its group is excluded; null if all are.
          - type: 'null'
        test:
          oneOf:
          - $ref: '#/components/schemas/ErrorFigures'
            description: On the `test` rows, which do not affect model selection; null if there were none.
          - type: 'null'
    Evaluation:
      type: object
      description: A model's metrics on labelled rows.
      required:
      - model
      - rows
      - errors
      - coverage
      - headers
      - warnings
      properties:
        model:
          type: string
          description: The id of the model that was scored.
        rows:
          $ref: '#/components/schemas/ScoredCounts'
        errors:
          oneOf:
          - $ref: '#/components/schemas/ErrorFigures'
            description: |-
              For a fit, the errors of its unrounded values. Null, like `coverage`, if no row is used, which is
              an error without `by`.
          - type: 'null'
        coverage:
          type:
          - number
          - 'null'
          format: double
          description: The fraction of used rows whose true value is between `low` and `high`.
        headers:
          type: object
          description: Field → the header that was read as it.
          additionalProperties:
            type: string
        sheet:
          type: string
          description: 'For a workbook: the sheet that was read.'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: The first rows that were skipped or rejected, by line.
        comparison:
          $ref: '#/components/schemas/Comparison'
          description: Present with `compare`.
        residuals:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Residual'
          description: 'Present with `residuals`: one entry for each row, in order.'
        groups:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/EvolutionScore'
          description: 'Present with `by`: at most 1,000 evolutions, contradicted ones first, then by `reporters` and `rows`.'
        unknown_species:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/UnknownSpecies'
          description: 'Present with `by`: the 100 most frequent names that the game tables lack.'
    EvolutionPrediction:
      type: object
      description: The CP after one evolution.
      required:
      - species
      - name
      - stage
      - predicted_cp
      - low
      - high
      - candy
      - cp_per_candy
      properties:
        item:
          type: string
          description: The required items, such as `sinnoh-stone`; several are separated by commas.
        condition:
          type: string
          description: 'A required property: `male`, `female`, or `highest-iv-` plus `attack`, `defense` or `stamina`.'
        requirements:
          type: array
          items:
            $ref: '#/components/schemas/Requirement'
          description: What those steps require besides candy, in order. Absent if nothing.
        chance:
          type: number
          format: double
          description: The probability of this descendant, if the game picks it at random.
        species:
          type: string
          description: The descendant's id.
          example: pidgeotto
        name:
          type: string
          description: Its name in the requested language.
          example: Pidgeotto
        stage:
          type: integer
          format: int32
          description: The number of evolution steps; 0 for the Pokémon as it is.
          example: 1
          minimum: 0
        predicted_cp:
          type: integer
          format: int64
          description: The estimated CP.
          example: 682
          minimum: 0
        low:
          type: integer
          format: int64
          description: The lower bound of the range.
          example: 682
          minimum: 0
        high:
          type: integer
          format: int64
          description: The upper bound of the range.
          example: 737
          minimum: 0
        candy:
          type: integer
          format: int32
          description: The total candy cost of those steps.
          example: 12
          minimum: 0
        cp_per_candy:
          type:
          - number
          - 'null'
          format: double
          description: CP gained for each candy spent; null if no candy is needed.
          example: 24.5
        mega_energy:
          type: integer
          format: int32
          description: 'For a Mega or Primal form: the cost of the first Mega Evolution.'
          minimum: 0
        hp:
          $ref: '#/components/schemas/IntegerRange'
        power_up:
          $ref: '#/components/schemas/PowerUp'
        leagues:
          $ref: '#/components/schemas/Leagues'
    EvolutionScore:
      type: object
      description: A model's metrics on one evolution. They are null if it predicts none of the rows.
      required:
      - species
      - evolves_to
      - rows
      - reporters
      - mae
      - bias
      - coverage
      - contradicted
      properties:
        species:
          type: string
          description: The id of the species before evolution.
        evolves_to:
          type:
          - string
          - 'null'
          description: Null for rows that name none of several branches.
        rows:
          type: integer
          description: The number of rows, including those that the model rejects.
          minimum: 0
        reporters:
          type: integer
          description: The number of distinct values of `reporter`.
          minimum: 0
        mae:
          type:
          - number
          - 'null'
          format: double
          description: Mean absolute error.
        bias:
          type:
          - number
          - 'null'
          format: double
          description: The mean of predicted minus actual.
        coverage:
          type:
          - number
          - 'null'
          format: double
          description: The fraction of the rows within the model's range.
        contradicted:
          type: boolean
          description: Whether the latest rows contradict the model, as after a rebalance.
    EvolutionView:
      type: object
      description: The path to one descendant.
      required:
      - species
      - name
      - stage
      - candy
      properties:
        item:
          type: string
          description: The required items, such as `sinnoh-stone`; several are separated by commas.
        condition:
          type: string
          description: 'A required property: `male`, `female`, or `highest-iv-` plus `attack`, `defense` or `stamina`.'
        requirements:
          type: array
          items:
            $ref: '#/components/schemas/Requirement'
          description: What those steps require besides candy, in order. Absent if nothing.
        chance:
          type: number
          format: double
          description: The probability of this descendant, if the game picks it at random.
        species:
          type: string
          description: The descendant's id.
          example: pidgeotto
        name:
          type: string
          description: Its name in the requested language.
          example: Pidgeotto
        stage:
          type: integer
          format: int32
          description: The number of evolution steps, from 1.
          example: 1
          minimum: 0
        candy:
          type: integer
          format: int32
          description: The total candy cost of those steps.
          example: 12
          minimum: 0
        leagues:
          type: object
          description: The cut-offs of each requested league.
          additionalProperties:
            $ref: '#/components/schemas/Cutoffs'
    FileColumn:
      type: object
      required:
      - header
      - field
      - samples
      properties:
        header:
          type: string
          description: The header or JSON key.
        field:
          type:
          - string
          - 'null'
          description: The field that it is read as.
        samples:
          type: array
          items:
            type: string
          description: Up to three distinct values from the first 100 rows.
    FilePreview:
      type: object
      description: How a file would be read.
      required:
      - columns
      - suggestions
      properties:
        columns:
          type: array
          items:
            $ref: '#/components/schemas/FileColumn'
          description: Every column, in the file's order.
        sheet:
          type: string
          description: 'For a workbook: the sheet that was read.'
        sheets:
          type: array
          items:
            type: string
          description: 'For a workbook: its visible sheets.'
        suggestions:
          type: object
          description: Field → header or position, for `species`, `cp` or `cp_new` if no header matches and the values show it.
          additionalProperties:
            type: string
    Health:
      type: object
      required:
      - status
      - version
      - tables_version
      properties:
        status:
          type: string
          description: Always `ok`.
          example: ok
        version:
          type: string
          description: The release of evocp.
          example: 0.2.0
        tables_version:
          type: string
          description: Changes whenever the game tables do.
    IntegerRange:
      type: object
      description: A value over all levels and IVs that match the request. All three are equal if those are known.
      required:
      - estimate
      - low
      - high
      properties:
        estimate:
          type: integer
          format: int32
          description: The prior-weighted median.
          minimum: 0
        low:
          type: integer
          format: int32
          description: The minimum.
          minimum: 0
        high:
          type: integer
          format: int32
          description: The maximum.
          minimum: 0
    JsonUpload:
      type: object
      description: Evolutions as JSON.
      properties:
        data:
          type: array
          items:
            $ref: '#/components/schemas/LabelledRow'
          description: One object for each row, with the columns as keys. Required without `?data=observations`.
        test:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/LabelledRow'
          description: Rows to score the fit on. They influence no choice.
        spec:
          $ref: '#/components/schemas/SpecRequest'
      additionalProperties: false
    LabelledRow:
      type: object
      description: Column → value. A number may be written as text, and null is a missing value.
      properties:
        species:
          type: string
          description: A name in any supported language, or an id such as `meowth-alola`.
          example: Pidgey
        form:
          type: string
          description: The form, such as `Alola`, if the name does not say it.
        cp:
          type: integer
          format: int32
          description: The current CP. Optional if all three IVs are given.
          example: 388
          maximum: 10000
          minimum: 10
        evolves_to:
          type: string
          description: |-
            The branch or later stage that the top-level values refer to, a Mega form, `strongest` or
            `best_rank`.
        hp:
          type: integer
          format: int32
          description: Full HP.
          maximum: 1000
          minimum: 10
        weight:
          type: number
          format: double
          description: In kilograms, for a fit that uses it.
        height:
          type: number
          format: double
          description: In metres, for a fit that uses it.
        cp_new:
          type: integer
          description: The CP after evolution.
        id:
          type: string
          description: Identifies an observation, so that it is stored once.
        reporter:
          type: string
          description: Identifies the player who observed it.
        observed_at:
          type: string
          description: A date or a timestamp.
      example:
        cp: 388
        cp_new: 682
        species: Pidgey
    Lambda:
      description: 'The ridge penalty λ: a number, an array of numbers to choose from by cross-validation, or `"auto"` to choose from a grid.'
      examples:
      - 0.1
    LeagueEntry:
      type: object
      description: |-
        The evolution at the highest level, up to `max_level`, that is within a league's cap. `rank` is 1 plus the
        number of the sets of IVs, from `iv_floor` up, with a higher stat product, attack × defense × ⌊HP⌋. Costs are of
        the power-ups alone. The ranges cover the eligible matches, and are null if there are none.
      required:
      - cap
      - eligible
      - reaches_cap
      - level
      - cp
      - rank
      - stat_product_percent
      - stardust
      - candy
      - xl_candy
      properties:
        cap:
          type:
          - integer
          - 'null'
          format: int32
          description: The maximum CP; null for `master`.
          example: 1500
          minimum: 0
        eligible:
          type: number
          format: double
          description: The probability that the evolved CP is within the cap.
          maximum: 1
          minimum: 0
        reaches_cap:
          type: boolean
          description: Whether the estimated `cp` is at least 90% of the cap; always true for `master`.
        level:
          oneOf:
          - $ref: '#/components/schemas/NumberRange'
          - type: 'null'
        cp:
          oneOf:
          - $ref: '#/components/schemas/IntegerRange'
          - type: 'null'
        rank:
          oneOf:
          - $ref: '#/components/schemas/IntegerRange'
          - type: 'null'
        stat_product_percent:
          oneOf:
          - $ref: '#/components/schemas/NumberRange'
          - type: 'null'
        stardust:
          oneOf:
          - $ref: '#/components/schemas/IntegerRange'
          - type: 'null'
        candy:
          oneOf:
          - $ref: '#/components/schemas/IntegerRange'
          - type: 'null'
        xl_candy:
          oneOf:
          - $ref: '#/components/schemas/IntegerRange'
          - type: 'null'
    Leagues:
      type: object
      description: An entry for each requested league.
      properties:
        little:
          $ref: '#/components/schemas/LeagueEntry'
        great:
          $ref: '#/components/schemas/LeagueEntry'
        ultra:
          $ref: '#/components/schemas/LeagueEntry'
        master:
          $ref: '#/components/schemas/LeagueEntry'
    LossSurface:
      type: object
      description: 'The loss of two weights w: `constant` − 2·`linear`·w + wᵀ·`quadratic`·w.'
      required:
      - terms
      - constant
      - linear
      - quadratic
      properties:
        terms:
          type: array
          items:
            type: string
          description: The two terms' names.
        constant:
          type: number
          format: double
          description: The loss where both weights are 0.
        linear:
          type: array
          items:
            type: number
            format: double
          description: One factor for each weight.
        quadratic:
          type: array
          items:
            type: array
            items:
              type: number
              format: double
          description: A symmetric 2 × 2 matrix, by rows.
    Matches:
      type: object
      description: The levels and IVs that match the request. `level` is without the best buddy boost.
      required:
      - count
      - level
      - attack_iv
      - defense_iv
      - stamina_iv
      - iv_percent
      properties:
        count:
          type: integer
          format: int32
          description: The number of combinations of level and IVs.
          minimum: 0
        level:
          $ref: '#/components/schemas/NumberRange'
        attack_iv:
          $ref: '#/components/schemas/IntegerRange'
        defense_iv:
          $ref: '#/components/schemas/IntegerRange'
        stamina_iv:
          $ref: '#/components/schemas/IntegerRange'
        iv_percent:
          $ref: '#/components/schemas/NumberRange'
    ModelDocument:
      type: object
      description: |-
        An exported model. Its keys `type`, `format`, `id`, `name` and `created_at` identify it. The
        others depend on `format`: pass them to `/models/import` unchanged.
      additionalProperties: {}
    ModelEntry:
      type: object
      description: A model in a list.
      required:
      - preset
      - target
      - inputs
      - rows
      - groups
      - errors
      - base
      - baseline
      - id
      - name
      - kind
      - created_at
      - is_default
      - predict_url
      properties:
        preset:
          type:
          - string
          - 'null'
          description: |-
            The preset that was fitted; for a choice such as `auto`, the one that was selected. Null if
            the spec has its own terms.
          example: species
        target:
          type:
          - string
          - 'null'
          description: The column that it predicts; null if the model is damaged.
          example: cp_new
        inputs:
          type: array
          items:
            type: string
          description: The fields that a prediction requires.
          example:
          - species
          - cp
        rows:
          oneOf:
          - $ref: '#/components/schemas/RowCounts'
            description: The training rows; null for a built-in model.
          - type: 'null'
        groups:
          type: integer
          description: 'The number of groups: 0 without `group_by`, and for a built-in model the species that evolve.'
          minimum: 0
        errors:
          oneOf:
          - $ref: '#/components/schemas/Errors'
            description: Null for a built-in model, which was not trained; evaluate it instead.
          - type: 'null'
        base:
          oneOf:
          - $ref: '#/components/schemas/BaseModel'
            description: The formula that it calibrates; null for a plain regression and a built-in model.
          - type: 'null'
        baseline:
          oneOf:
          - $ref: '#/components/schemas/Baseline'
            description: Null where no formula applies, or no row could be held out.
          - type: 'null'
        id:
          type: string
          description: Unique and immutable.
          example: 5f1c0de4a7b39e28
        name:
          type:
          - string
          - 'null'
          description: The name given at training, if any.
          example: docs-example
        kind:
          $ref: '#/components/schemas/ModelKind'
        created_at:
          type:
          - string
          - 'null'
          format: date-time
          description: Null for a built-in or damaged model.
        is_default:
          type: boolean
          description: Whether it serves requests that name no model.
        predict_url:
          type: string
          description: The URL that predicts with this model.
          example: /predict?model=5f1c0de4a7b39e28
        tables_version:
          type: string
          description: Present for a built-in model. It changes whenever the game tables do.
        damage:
          type: string
          description: 'Present if the stored model cannot be read: the cause and the remedy.'
    ModelKind:
      type: string
      description: Whether a model is the game's formula or was fitted to data.
      examples:
      - formula
      - fit
    ModelList:
      type: object
      description: One page of the models.
      required:
      - default
      - total
      - models
      properties:
        default:
          type: string
          description: The id of the default model.
          example: game
        total:
          type: integer
          description: The number of models on all pages, the built-in ones included.
          minimum: 0
        models:
          type: array
          items:
            $ref: '#/components/schemas/ModelEntry'
          description: The models on this page.
    ModelView:
      type: object
      description: A model with its details.
      required:
      - preset
      - target
      - inputs
      - rows
      - groups
      - errors
      - base
      - baseline
      - id
      - name
      - kind
      - created_at
      - is_default
      - predict_url
      - spec
      - file_name
      - headers
      - test_rows
      - coefficients
      - candidates
      - warnings
      - plots
      - corrections
      properties:
        preset:
          type:
          - string
          - 'null'
          description: |-
            The preset that was fitted; for a choice such as `auto`, the one that was selected. Null if
            the spec has its own terms.
          example: species
        target:
          type:
          - string
          - 'null'
          description: The column that it predicts; null if the model is damaged.
          example: cp_new
        inputs:
          type: array
          items:
            type: string
          description: The fields that a prediction requires.
          example:
          - species
          - cp
        rows:
          oneOf:
          - $ref: '#/components/schemas/RowCounts'
            description: The training rows; null for a built-in model.
          - type: 'null'
        groups:
          type: integer
          description: 'The number of groups: 0 without `group_by`, and for a built-in model the species that evolve.'
          minimum: 0
        errors:
          oneOf:
          - $ref: '#/components/schemas/Errors'
            description: Null for a built-in model, which was not trained; evaluate it instead.
          - type: 'null'
        base:
          oneOf:
          - $ref: '#/components/schemas/BaseModel'
            description: The formula that it calibrates; null for a plain regression and a built-in model.
          - type: 'null'
        baseline:
          oneOf:
          - $ref: '#/components/schemas/Baseline'
            description: Null where no formula applies, or no row could be held out.
          - type: 'null'
        id:
          type: string
          description: Unique and immutable.
          example: 5f1c0de4a7b39e28
        name:
          type:
          - string
          - 'null'
          description: The name given at training, if any.
          example: docs-example
        kind:
          $ref: '#/components/schemas/ModelKind'
        created_at:
          type:
          - string
          - 'null'
          format: date-time
          description: Null for a built-in or damaged model.
        is_default:
          type: boolean
          description: Whether it serves requests that name no model.
        predict_url:
          type: string
          description: The URL that predicts with this model.
          example: /predict?model=5f1c0de4a7b39e28
        tables_version:
          type: string
          description: Present for a built-in model. It changes whenever the game tables do.
        damage:
          type: string
          description: 'Present if the stored model cannot be read: the cause and the remedy.'
        spec:
          oneOf:
          - $ref: '#/components/schemas/Spec'
            description: Null for a built-in model.
          - type: 'null'
        file_name:
          type:
          - string
          - 'null'
          description: The `file_name` given at training, if any.
        sheet:
          type: string
          description: 'For a workbook: the sheet that was read.'
        headers:
          type: object
          description: Field name → the header that was read as it.
          additionalProperties:
            type: string
          example:
            cp: CP before
        test_rows:
          oneOf:
          - $ref: '#/components/schemas/ScoredCounts'
            description: Counts of the `test` rows; null if there were none.
          - type: 'null'
        coefficients:
          type: array
          items:
            $ref: '#/components/schemas/Coefficient'
          description: The weights; empty for a built-in model.
        candidates:
          type: array
          items:
            $ref: '#/components/schemas/Candidate'
          description: Each preset and λ that the training evaluated.
        descent:
          $ref: '#/components/schemas/Descent'
          description: Present if the solver was a descent.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: Diagnostics of the data and the fit.
        plots:
          type: array
          items:
            $ref: '#/components/schemas/Plot'
          description: The plots that `/models/{ref}/plots/{plot}.svg` has for this model.
        corrections:
          type: array
          items:
            $ref: '#/components/schemas/Correction'
          description: The evolution steps that a calibrated model corrects; empty for any other model.
        activated:
          type: boolean
          description: 'Present in the response to a training with `activate`: whether it became the default.'
    MultipartPlan:
      type: object
      description: A box as a file.
      required:
      - data
      properties:
        data:
          type: string
          format: binary
          description: Any file that `/predict` reads, such as an export of Poke Genie or Calcy IV.
          contentMediaType: text/csv
        plan:
          type: string
          description: A JSON object with the keys of the JSON request, except `box`.
          example: '{"candy": {"pidgey": 70}}'
    MultipartPreview:
      type: object
      description: A file to preview.
      required:
      - data
      properties:
        data:
          type: string
          format: binary
          description: CSV, JSON, JSON Lines or a workbook. A text file may be truncated.
          contentMediaType: application/octet-stream
    MultipartUpload:
      type: object
      description: Evolutions as files. The parts may come in any order.
      properties:
        data:
          type: string
          format: binary
          description: CSV, JSON, JSON Lines or a workbook, optionally gzipped. Required without `?data=observations`.
          contentMediaType: text/csv
        test:
          type: string
          format: binary
          description: A file of rows to score the fit on.
          contentMediaType: text/csv
        spec:
          $ref: '#/components/schemas/SpecRequest'
    NumberRange:
      type: object
      description: A level or a percentage over all levels and IVs that match the request.
      required:
      - estimate
      - low
      - high
      properties:
        estimate:
          type: number
          format: double
          description: The prior-weighted median.
        low:
          type: number
          format: double
          description: The minimum.
        high:
          type: number
          format: double
          description: The maximum.
    ObservationDeletion:
      type: object
      description: The result of a deletion.
      required:
      - deleted
      properties:
        deleted:
          type: integer
          format: int64
          description: The number of rows that were deleted.
    ObservationList:
      type: object
      description: One page of observations, oldest first.
      required:
      - observations
      - next
      properties:
        observations:
          type: array
          items:
            $ref: '#/components/schemas/LabelledRow'
          description: Each has the fields that were submitted, and `observed_at`.
        next:
          type:
          - string
          - 'null'
          description: The `after` of the next page, which may be empty; null at the end.
    ObservationReceipt:
      type: object
      description: What became of the submitted rows.
      required:
      - stored
      - duplicates
      - errors
      properties:
        stored:
          type: integer
          description: The number of rows that were stored.
          minimum: 0
        duplicates:
          type: integer
          description: The number of rows whose `id` was stored before.
          minimum: 0
        errors:
          type: array
          items:
            $ref: '#/components/schemas/ObservationRowError'
          description: The invalid rows. They affect no other.
    ObservationRowError:
      type: object
      description: A row that was not stored.
      required:
      - row
      - error
      properties:
        row:
          type: integer
          description: The 1-based position of the row.
          example: 1
          minimum: 0
        error:
          $ref: '#/components/schemas/Problem'
    OutlierPolicy:
      type: string
      description: Whether likely typos are removed before the fit.
      examples:
      - drop
      - keep
    Plan:
      type: object
      description: What to evolve in each family.
      required:
      - model
      - goal
      - stardust_left
      - errors
      - families
      properties:
        model:
          type: string
          description: The id of the requested model.
          example: game
        goal:
          $ref: '#/components/schemas/PlanGoal'
        sheet:
          type: string
          description: 'For a workbook: the sheet that was read.'
        stardust_left:
          type:
          - integer
          - 'null'
          format: int32
          description: The stardust after the steps; null if the request sets no limit.
          minimum: 0
        errors:
          type: array
          items:
            $ref: '#/components/schemas/PlanRowError'
          description: The rows of `families`, or of no known species, that cannot be planned. They affect no other.
        families:
          type: array
          items:
            $ref: '#/components/schemas/PlanFamily'
          description: The families in `candy`, or those in the box if it names none, in Pokédex order.
    PlanFamily:
      type: object
      description: The plan for the species that share one kind of candy.
      required:
      - family
      - name
      - candy
      - candy_left
      - xl_candy_left
      - search
      - steps
      - next
      properties:
        family:
          type: string
          description: The id of the family's lowest-numbered species.
          example: pidgey
        name:
          type: string
          description: Its name in the requested language.
          example: Pidgey
        candy:
          type: integer
          format: int32
          description: The stock before the steps.
          example: 70
          minimum: 0
        candy_left:
          type: integer
          format: int64
          description: The stock after the steps. Each evolution stage returns one candy after it is paid for.
          example: 10
        xl_candy_left:
          type: integer
          format: int32
          description: The XL candy after the steps.
          minimum: 0
        search:
          type:
          - string
          - 'null'
          description: Text for the game's search box that finds the steps' Pokémon; null if there are no steps.
          example: 16&cp388
        steps:
          type: array
          items:
            $ref: '#/components/schemas/PlanStep'
          description: In an order that the stock can pay for.
        next:
          oneOf:
          - $ref: '#/components/schemas/PlanNextStep'
          - type: 'null'
    PlanGoal:
      type: string
      description: |-
        What a plan maximises: `strongest`, `cp_gain` and `count` in each family. A league evolves and
        powers up the best-ranked Pokémon that reach its cap, one for each resulting species.
      examples:
      - strongest
      - cp_gain
      - count
      - little
      - great
      - ultra
      - master
    PlanNextStep:
      type: object
      description: The cheapest step of a Pokémon that the plan leaves as it is; null if there is none.
      required:
      - row
      - model
      - species
      - name
      - cp
      - evolves_to
      - evolves_to_name
      - stage
      - predicted_cp
      - low
      - high
      - candy
      - candy_needed
      properties:
        row:
          type: integer
          description: The 1-based position of the row in the box.
          example: 1
          minimum: 0
        id:
          description: The row's `id`, a string or an integer. Absent if it has none.
        model:
          type: string
          description: 'The id of the model that predicted: `game`, if the default model lacks the evolution.'
          example: game
        species:
          type: string
          description: The species' id.
          example: pidgey
        name:
          type: string
          description: Its name in the requested language.
          example: Pidgey
        cp:
          type: integer
          format: int32
          description: The current CP.
          example: 388
          minimum: 0
        level:
          type: number
          format: double
          description: Absent unless the row states it.
        attack_iv:
          type: integer
          format: int32
          description: Absent unless the row states it.
          minimum: 0
        defense_iv:
          type: integer
          format: int32
          description: Absent unless the row states it.
          minimum: 0
        stamina_iv:
          type: integer
          format: int32
          description: Absent unless the row states it.
          minimum: 0
        evolves_to:
          type:
          - string
          - 'null'
          description: The id of the result; null if the game picks one of `branches`.
          example: pidgeot
        evolves_to_name:
          type:
          - string
          - 'null'
          description: Its name in the requested language.
          example: Pidgeot
        branches:
          type: array
          items:
            type: string
          description: The ids of the possible results. Absent unless `evolves_to` is null.
        stage:
          type: integer
          format: int64
          description: The number of evolution stages.
          example: 2
        predicted_cp:
          type: integer
          format: int32
          description: The estimated CP; the expected value if there are several `branches`.
          example: 1296
          minimum: 0
        low:
          type: integer
          format: int32
          description: The lower bound of the range.
          example: 1216
          minimum: 0
        high:
          type: integer
          format: int32
          description: The upper bound of the range.
          example: 1396
          minimum: 0
        candy:
          type: integer
          format: int64
          description: The price of all stages.
          example: 62
        league:
          $ref: '#/components/schemas/LeagueEntry'
          description: 'Under a league goal: the result in that league, and the cost of the power-ups.'
        requirements:
          type: array
          items:
            $ref: '#/components/schemas/Requirement'
          description: What every branch requires besides candy. Absent if nothing.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: Those of the row's prediction, and `possible_duplicate`. Absent if there are none.
        candy_needed:
          type: integer
          format: int64
          description: The candy that it needs beyond `candy_left`.
          example: 2
    PlanRequest:
      type: object
      description: A box, the budget to spend on it, and the goal.
      required:
      - box
      properties:
        box:
          type: array
          items:
            $ref: '#/components/schemas/Pokemon'
          description: Up to 20,000 rows, as for `/predict`. A row's `evolves_to` is its only option.
        candy:
          type:
          - object
          - 'null'
          description: |-
            The name of any member of a family → its candy, up to 100,000. If it names any family,
            only those are planned.
          additionalProperties:
            type: integer
            format: int32
            minimum: 0
          example:
            pidgey: 70
        goal:
          $ref: '#/components/schemas/PlanGoal'
        stardust:
          type: integer
          format: int32
          description: 'For a league goal: the stardust that all families share. Default: no limit.'
          minimum: 0
        xl_candy:
          type:
          - object
          - 'null'
          description: 'For a league goal: XL candy by family, as `candy`. Default: none.'
          additionalProperties:
            type: integer
            format: int32
            minimum: 0
        exclude:
          type:
          - array
          - 'null'
          items:
            type: integer
            minimum: 0
          description: The 1-based numbers of the rows to leave out.
          uniqueItems: true
        avoid:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/RequirementKind'
          description: The types of requirement that no step may have.
          uniqueItems: true
      additionalProperties: false
    PlanRowError:
      type: object
      description: A row that cannot be planned.
      required:
      - row
      - error
      properties:
        row:
          type: integer
          description: The 1-based position of the row in the box.
          example: 1
          minimum: 0
        id:
          description: The row's `id`, a string or an integer. Absent if it has none.
        error:
          $ref: '#/components/schemas/Problem'
    PlanStep:
      type: object
      description: 'The evolution of one Pokémon. Under a league goal it may have `stage` 0: only power-ups.'
      required:
      - row
      - model
      - species
      - name
      - cp
      - evolves_to
      - evolves_to_name
      - stage
      - predicted_cp
      - low
      - high
      - candy
      properties:
        row:
          type: integer
          description: The 1-based position of the row in the box.
          example: 1
          minimum: 0
        id:
          description: The row's `id`, a string or an integer. Absent if it has none.
        model:
          type: string
          description: 'The id of the model that predicted: `game`, if the default model lacks the evolution.'
          example: game
        species:
          type: string
          description: The species' id.
          example: pidgey
        name:
          type: string
          description: Its name in the requested language.
          example: Pidgey
        cp:
          type: integer
          format: int32
          description: The current CP.
          example: 388
          minimum: 0
        level:
          type: number
          format: double
          description: Absent unless the row states it.
        attack_iv:
          type: integer
          format: int32
          description: Absent unless the row states it.
          minimum: 0
        defense_iv:
          type: integer
          format: int32
          description: Absent unless the row states it.
          minimum: 0
        stamina_iv:
          type: integer
          format: int32
          description: Absent unless the row states it.
          minimum: 0
        evolves_to:
          type:
          - string
          - 'null'
          description: The id of the result; null if the game picks one of `branches`.
          example: pidgeot
        evolves_to_name:
          type:
          - string
          - 'null'
          description: Its name in the requested language.
          example: Pidgeot
        branches:
          type: array
          items:
            type: string
          description: The ids of the possible results. Absent unless `evolves_to` is null.
        stage:
          type: integer
          format: int64
          description: The number of evolution stages.
          example: 2
        predicted_cp:
          type: integer
          format: int32
          description: The estimated CP; the expected value if there are several `branches`.
          example: 1296
          minimum: 0
        low:
          type: integer
          format: int32
          description: The lower bound of the range.
          example: 1216
          minimum: 0
        high:
          type: integer
          format: int32
          description: The upper bound of the range.
          example: 1396
          minimum: 0
        candy:
          type: integer
          format: int64
          description: The price of all stages.
          example: 62
        league:
          $ref: '#/components/schemas/LeagueEntry'
          description: 'Under a league goal: the result in that league, and the cost of the power-ups.'
        requirements:
          type: array
          items:
            $ref: '#/components/schemas/Requirement'
          description: What every branch requires besides candy. Absent if nothing.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: Those of the row's prediction, and `possible_duplicate`. Absent if there are none.
    Plot:
      type: string
      description: A plot of a model.
      examples:
      - fit
      - residuals
      - candidates
      - lambda
      - descent
      - prior
    Pokemon:
      type: object
      description: |-
        One Pokémon. The built-in models need `species` and `cp`, and each optional input narrows their
        range. A fit needs its `inputs`, which may be any other key. Other keys are ignored, null is
        the same as absent, and a number may be sent as text.
      required:
      - species
      properties:
        species:
          type: string
          description: A name in any supported language, or an id such as `meowth-alola`.
          example: Pidgey
        form:
          type: string
          description: The form, such as `Alola`, if the name does not say it.
        cp:
          type: integer
          format: int32
          description: The current CP. Optional if all three IVs are given.
          example: 388
          maximum: 10000
          minimum: 10
        evolves_to:
          type: string
          description: |-
            The branch or later stage that the top-level values refer to, a Mega form, `strongest` or
            `best_rank`.
        hp:
          type: integer
          format: int32
          description: Full HP.
          maximum: 1000
          minimum: 10
        stardust:
          type: integer
          format: int32
          description: The cost of the next power-up, as the game shows it.
          maximum: 100000
          minimum: 1
        level:
          type: number
          format: double
          description: In steps of 0.5.
          maximum: 51
          minimum: 1
        level_min:
          type: number
          format: double
          description: The minimum level, if `level` is not known.
          maximum: 51
          minimum: 1
        level_max:
          type: number
          format: double
          description: The maximum level.
          maximum: 51
          minimum: 1
        attack_iv:
          type: integer
          format: int32
          description: The appraisal's attack bar.
          maximum: 15
          minimum: 0
        defense_iv:
          type: integer
          format: int32
          description: The appraisal's defense bar.
          maximum: 15
          minimum: 0
        stamina_iv:
          type: integer
          format: int32
          description: The appraisal's HP bar.
          maximum: 15
          minimum: 0
        stars:
          type: integer
          format: int32
          description: The appraisal's stars, for IV sums of 0–22, 23–29, 30–36, 37–44 and 45.
          maximum: 4
          minimum: 0
        lucky:
          type: boolean
          description: Each IV is 12 or more, and a power-up costs half.
        shadow:
          type: boolean
          description: A power-up costs 1.2 times as much.
        purified:
          type: boolean
          description: Evolutions and power-ups cost less.
        purify:
          type: boolean
          description: 'For a shadow Pokémon: the results are those after purifying.'
        traded:
          type: boolean
          description: A trade evolution costs no candy. `lucky` implies it.
        best_buddy:
          type: boolean
          description: CP and HP are displayed one level higher, and so are the results; `level` and `stardust` are not.
        id:
          description: A string or an integer, which the result or the error repeats.
        gender:
          type: string
          description: Disambiguates Nidoran, and selects the branches that depend on gender.
          examples:
          - male
          - female
        weight:
          type: number
          format: double
          description: In kilograms, for a fit that uses it.
        height:
          type: number
          format: double
          description: In metres, for a fit that uses it.
        model:
          type: string
          description: 'In a single object: acts as `?model=`.'
    PowerUp:
      type: object
      description: |-
        The evolution at `target_level`, and the cost of the power-ups alone. A Pokémon at or above that
        level keeps its CP, at no cost.
      required:
      - level
      - cp
      - stardust
      - candy
      - xl_candy
      properties:
        level:
          type: number
          format: double
          description: '`target_level`, or 40 if it is higher and the model is of July 2016.'
          example: 40
        cp:
          $ref: '#/components/schemas/IntegerRange'
        stardust:
          $ref: '#/components/schemas/IntegerRange'
        candy:
          $ref: '#/components/schemas/IntegerRange'
        xl_candy:
          $ref: '#/components/schemas/IntegerRange'
    Prediction:
      type: object
      description: The prediction for one Pokémon.
      required:
      - model
      - species
      - name
      - family
      - cp
      - evolves_to
      - low
      - high
      - coverage
      - candy
      - cp_per_candy
      - evolutions
      - warnings
      properties:
        model:
          type: string
          description: 'The id of the model that predicted: `game`, if the default model cannot predict the species.'
          example: game
        source:
          type: string
          description: 'For a calibrated model: `formula`, or `regression` if the result passes through a corrected step.'
        species:
          type:
          - string
          - 'null'
          description: The species' id; null if a fit was given none, or one that the game does not have.
          example: pidgey
        name:
          type:
          - string
          - 'null'
          description: The species' name, in the requested language.
          example: Pidgey
        family:
          type:
          - string
          - 'null'
          description: The id of the ordinary form of the lowest-numbered species that shares its candy.
          example: pidgey
        cp:
          type:
          - number
          - 'null'
          format: double
          description: The current CP; null if the request has IVs that allow several.
          example: 388
        evolves_to:
          type:
          - string
          - 'null'
          description: The evolution that the top-level values refer to; null if several are open, or it is not known.
          example: pidgeotto
        predicted_cp:
          type: integer
          format: int64
          description: CP after evolving; the expected value if several branches are open. Absent for a fit of another target.
          example: 682
          minimum: 0
        low:
          type: number
          format: double
          description: The lower bound of the range, over all open branches. An integer, for a CP.
          example: 682
        high:
          type: number
          format: double
          description: The upper bound of the range.
          example: 737
        raw:
          type: number
          format: double
          description: A fit's unrounded value.
        coverage:
          type:
          - number
          - 'null'
          format: double
          description: |-
            The probability that the range contains the outcome: 1 for a formula, 0.9 for a fit or a corrected
            step, and less for too few rows to guarantee that. Null if the fit had no row of the species.
          example: 1.0
        candy:
          type:
          - number
          - 'null'
          format: double
          description: The candy needed; the expected value if several branches are open.
          example: 12
        cp_per_candy:
          type:
          - number
          - 'null'
          format: double
          description: CP gained for each candy spent; null if no candy is needed.
          example: 24.5
        matches:
          $ref: '#/components/schemas/Matches'
        purification:
          $ref: '#/components/schemas/Purification'
        evolutions:
          type: array
          items:
            $ref: '#/components/schemas/EvolutionPrediction'
          description: Every branch and later stage that the model can predict.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: Conditions that make this prediction less reliable.
        id:
          description: 'The request''s `id`: a string, or an integer.'
    PresetList:
      type: object
      description: The presets that a training may name.
      required:
      - presets
      properties:
        presets:
          type: array
          items:
            $ref: '#/components/schemas/PresetView'
          description: The built-in presets and those of the settings.
    PresetView:
      type: object
      description: A preset.
      required:
      - name
      - description
      - spec
      - choose_from
      properties:
        name:
          type: string
          description: The value for `preset`.
          example: species
        description:
          type: string
          description: What it fits, in a sentence.
        spec:
          oneOf:
          - $ref: '#/components/schemas/Spec'
            description: Null if it selects among other presets.
          - type: 'null'
        choose_from:
          type: array
          items:
            type: string
          description: The presets that it selects among.
    Problem:
      type: object
      required:
      - type
      - status
      - title
      - code
      - detail
      - params
      properties:
        type:
          type: string
          description: The path at which this service describes the code.
          example: /problems/invalid_parameter
        status:
          type: integer
          format: int32
          description: The HTTP status.
          example: 422
          minimum: 0
        title:
          type: string
          description: A short summary, the same for every problem with this code.
          example: Invalid query parameter
        code:
          $ref: '#/components/schemas/Code'
        detail:
          type: string
          description: The cause and the remedy, in English.
        params:
          type: object
          description: The values in `detail`, as data. `reason` distinguishes the causes of one code.
        field:
          type: string
          description: The invalid field, column or parameter.
        line:
          type: integer
          format: int64
          description: The 1-based line number in the upload.
          minimum: 0
        id:
          description: The `id` of a single prediction's request.
        suggestions:
          type: array
          items:
            $ref: '#/components/schemas/Suggestion'
          description: Values that the client may have meant.
    Purification:
      type: object
      description: The cost of purifying, which no other cost includes.
      required:
      - stardust
      - candy
      properties:
        stardust:
          type: integer
          format: int32
          description: The stardust needed.
          minimum: 0
        candy:
          type: integer
          format: int32
          description: The candy needed.
          minimum: 0
    Requirement:
      type: object
      description: One requirement of an evolution.
      required:
      - type
      - value
      - count
      properties:
        type:
          type: string
          description: '`item`, `lure`, `time`, `buddy_km`, `buddy`, `quest`, `upside_down`, `gender` or `highest_iv`.'
          example: item
        value:
          type:
          - string
          - 'null'
          description: The item, lure, time, quest, gender or stat; null for the other types.
          example: sinnoh-stone
        count:
          type:
          - integer
          - 'null'
          format: int32
          description: The number of items, the kilometres, or the quest's goal; null for the other types.
          example: 1
          minimum: 0
        pokemon_types:
          type: array
          items:
            type: string
          description: The types of Pokémon that count towards a quest. Absent if all do.
    RequirementKind:
      type: string
      description: The `type` of a requirement.
      examples:
      - item
      - lure
      - time
      - buddy_km
      - buddy
      - quest
      - upside_down
      - gender
      - highest_iv
    Residual:
      type: object
      description: One row's true value and prediction, or the reason that it has none.
      required:
      - line
      properties:
        line:
          type: integer
          format: int64
          description: The 1-based line number in the upload.
          minimum: 0
        species:
          type: string
          description: The species' id, or the row's text if that is no species. Absent if the row has none.
        actual:
          type: number
          format: double
          description: The row's target.
        predicted:
          type: number
          format: double
          description: 'The value that `errors` measures: for a regression, it is unrounded.'
        low:
          type: number
          format: double
          description: The lower end of the range.
        high:
          type: number
          format: double
          description: The upper end of the range.
        model:
          type: string
          description: 'The id of the model that predicted the row: `game` for a row that `default` leaves to it.'
        error:
          $ref: '#/components/schemas/Problem'
          description: Present, with only `line`, if the row was skipped or rejected.
    RowCounts:
      type: object
      description: Counts of the training rows.
      required:
      - used
      - skipped
      - outliers
      properties:
        used:
          type: integer
          description: Rows that the model was fitted to.
          minimum: 0
        skipped:
          type: integer
          description: Rows that lack a value which the model uses.
          minimum: 0
        outliers:
          type: integer
          description: Rows that were dropped as likely typos.
          minimum: 0
    RowInput:
      type: object
      description: A row as it was read.
      required:
      - line
      - species
      - cp
      - flags
      - fields
      properties:
        line:
          type:
          - integer
          - 'null'
          format: int64
          description: The 1-based line of the file, or row of the sheet; null for a JSON array.
          minimum: 0
        species:
          type:
          - string
          - 'null'
          description: The `species` cell, truncated to 60 characters.
        cp:
          type:
          - string
          - 'null'
          description: The `cp` cell.
        flags:
          type: array
          items:
            type: string
          description: Those of `shadow`, `purified`, `lucky`, `traded` and `best_buddy` that are true.
        fields:
          type: object
          description: 'The cells by field name, without `id` and `model`: an equivalent row for another request.'
          additionalProperties: {}
    ScoredCounts:
      type: object
      description: Counts of the rows that a model was scored on.
      required:
      - used
      - skipped
      - refused
      properties:
        used:
          type: integer
          description: Rows that the errors are measured on.
          minimum: 0
        skipped:
          type: integer
          description: Rows that lack a value which the model uses.
          minimum: 0
        refused:
          type: integer
          description: Rows that the model cannot predict, such as those of a species that it was not trained on.
          minimum: 0
    SkippedEntry:
      type: object
      description: An entry of the game master that could not be used.
      required:
      - entry
      - reason
      properties:
        entry:
          type: string
          description: The game master's name of the template, species or form.
        reason:
          type: string
          description: Why it was skipped, in English.
    Solver:
      type: object
      description: How the loss is minimised.
      required:
      - method
      properties:
        learning_rate:
          type: number
          format: double
          description: The step size. Defaults to a stable value computed from the data.
        iterations:
          type: integer
          format: int64
          description: The maximum number of steps. A descent stops earlier if it converges.
          minimum: 0
        start:
          type: object
          description: Term → starting weight, in the columns' own units. Other terms start at 0.
          additionalProperties:
            type: number
            format: double
        method:
          type: string
          description: '`exact` solves the normal equations, and takes no other key.'
          examples:
          - exact
          - gradient_descent
          - adagrad
      additionalProperties: false
    Spec:
      type: object
      description: A complete description of a model. Training with it again gives the same model.
      required:
      - target
      - group_by
      - per_group
      - shared
      - intercept
      - lambda
      - standardize
      - solver
      - columns
      properties:
        target:
          type: string
          description: The numeric column to predict.
        group_by:
          type: array
          items:
            type: string
          description: The text columns whose values define the groups.
        per_group:
          type: object
          description: Column → degree, with separate weights for each group.
          additionalProperties:
            type: integer
            format: int32
            minimum: 0
        shared:
          type: object
          description: Column → degree, with one set of weights for all groups.
          additionalProperties:
            type: integer
            format: int32
            minimum: 0
        intercept:
          type: boolean
          description: Whether each group has an intercept. It is never penalised.
        lambda:
          $ref: '#/components/schemas/Lambda'
        standardize:
          type: boolean
          description: Whether terms are scaled to unit standard deviation for the penalty and for a descent.
        solver:
          $ref: '#/components/schemas/Solver'
        columns:
          type: object
          description: Name used here → header in the file.
          additionalProperties:
            type: string
        base:
          $ref: '#/components/schemas/BaseModel'
          description: The formula to calibrate. The terms then apply only to the species that contradict it.
        outliers:
          $ref: '#/components/schemas/OutlierPolicy'
    SpecRequest:
      type: object
      description: |-
        What to fit. A key that is absent comes from `preset`, or else from its default. A spec that
        names neither a preset nor any groups or terms extends the preset `auto`; with another `target`,
        on data without `species` and `cp`, it is a linear fit in every numeric column.
      properties:
        preset:
          type: string
          description: The preset to extend; `GET /presets` lists them.
        target:
          type: string
          description: 'The numeric column to predict. Default: `cp_new`.'
        group_by:
          type:
          - array
          - 'null'
          items:
            type: string
          description: |-
            The text columns to group rows by, each with an intercept and `per_group` weights.
            Beside `species`, an `evolves_to` column separates the branches. Default: none.
        per_group:
          type:
          - object
          - 'null'
          description: 'Column → degree, with separate weights for each group. Default: none.'
          additionalProperties:
            type: integer
            format: int32
            minimum: 0
        shared:
          type:
          - object
          - 'null'
          description: 'Column → degree, with one set of weights for all groups. Default: none.'
          additionalProperties:
            type: integer
            format: int32
            minimum: 0
        intercept:
          type: boolean
          description: 'Whether each group has an intercept. It is never penalised. Default: true.'
        lambda:
          $ref: '#/components/schemas/Lambda'
          description: 'Default: 0.'
        standardize:
          type: boolean
          description: 'Scales terms to unit variance for the penalty and for gradient descent. Default: true.'
        solver:
          $ref: '#/components/schemas/Solver'
          description: 'Default: exact.'
        columns:
          type:
          - object
          - 'null'
          description: Field name → header, for headers that match no alias. An empty header disables the field.
          additionalProperties:
            type: string
        base:
          $ref: '#/components/schemas/BaseModel'
          description: |-
            The formula to calibrate: its prior is learned from the rows, and the terms are fitted only
            to the species that contradict it. Default: none.
        outliers:
          $ref: '#/components/schemas/OutlierPolicy'
          description: 'Whether to drop likely typos. Default: `drop` if the target is `cp_new`, and else `keep`.'
      additionalProperties: false
      example:
        group_by:
        - species
        lambda: auto
        per_group:
          cp: 1
    SpeciesList:
      type: object
      description: The matching species, best first.
      required:
      - species
      properties:
        species:
          type: array
          items:
            $ref: '#/components/schemas/SpeciesView'
          description: Empty if nothing matches.
    SpeciesView:
      type: object
      description: One form of one species, in the current game.
      required:
      - id
      - dex
      - name
      - form
      - family
      - types
      - attack
      - defense
      - stamina
      - evolutions
      properties:
        id:
          type: string
          description: The same in every language; valid as `species` in a prediction.
          example: pidgey
        dex:
          type: integer
          format: int32
          description: The Pokédex number, which forms share.
          example: 16
          minimum: 0
        name:
          type: string
          description: The name in the requested language, including the form.
          example: Pidgey
        form:
          type:
          - string
          - 'null'
          description: Such as `alola`; null for the default form.
        family:
          type: string
          description: The id of the ordinary form of the lowest-numbered species that shares its candy.
          example: pidgey
        types:
          type: array
          items:
            type: string
          description: One or two type ids.
          example:
          - normal
          - flying
        attack:
          type: integer
          format: int32
          description: Base attack.
          example: 85
          minimum: 0
        defense:
          type: integer
          format: int32
          description: Base defense.
          example: 73
          minimum: 0
        stamina:
          type: integer
          format: int32
          description: Base stamina.
          example: 120
          minimum: 0
        evolutions:
          type: array
          items:
            $ref: '#/components/schemas/EvolutionView'
          description: Every branch and later stage; empty for a final form.
        matched_name:
          type: string
          description: 'In a search: the name that matched, if it is in another language than `name`.'
    Suggestion:
      type: object
      description: A species that the client may have meant.
      required:
      - id
      - name
      properties:
        id:
          type: string
          description: The value to send instead.
          example: pidgey
        name:
          type: string
          description: The display name.
          example: Pidgey
    TableChange:
      type: object
      description: One value that differs between two sets of tables.
      required:
      - species
      - evolves_to
      - field
      - before
      - after
      properties:
        species:
          type:
          - string
          - 'null'
          description: Null for a field of a level.
          example: type-null
        evolves_to:
          type:
          - string
          - 'null'
          description: Null for a species' own field.
          example: silvally
        field:
          type: string
          description: A column of the tables. That of a level includes the level, as in `stardust[20.5]`.
          example: candy
        before:
          description: Null if the value or its entry is added.
        after:
          description: Null if the value or its entry is removed.
    TablesSummary:
      type: object
      description: One version of the game tables.
      required:
      - version
      - source
      - updated_at
      - species_count
      - evolution_count
      properties:
        version:
          type: string
          description: The `tables_version` of `/health`.
        source:
          type: string
          description: '`built-in`, `directory` or `uploaded`.'
          example: built-in
        updated_at:
          type:
          - string
          - 'null'
          format: date-time
          description: The time of the upload, or the date of the built-in tables; null for a directory.
        species_count:
          type: integer
          description: The number of species, counting each form.
          minimum: 0
        evolution_count:
          type: integer
          description: The number of direct evolutions.
          minimum: 0
    TablesUpdate:
      type: object
      description: The tables of an uploaded game master.
      required:
      - version
      - source
      - updated_at
      - species_count
      - evolution_count
      - changes
      - skipped
      properties:
        version:
          type: string
          description: The `tables_version` of `/health`.
        source:
          type: string
          description: '`built-in`, `directory` or `uploaded`.'
          example: built-in
        updated_at:
          type:
          - string
          - 'null'
          format: date-time
          description: The time of the upload, or the date of the built-in tables; null for a directory.
        species_count:
          type: integer
          description: The number of species, counting each form.
          minimum: 0
        evolution_count:
          type: integer
          description: The number of direct evolutions.
          minimum: 0
        changes:
          type: array
          items:
            $ref: '#/components/schemas/TableChange'
          description: The differences from the tables that were in use.
        skipped:
          type: array
          items:
            $ref: '#/components/schemas/SkippedEntry'
          description: The entries that could not be used.
    TracePoint:
      type: object
      description: One point of a descent.
      required:
      - iteration
      - loss
      properties:
        iteration:
          type: integer
          format: int64
          description: The steps taken so far.
          minimum: 0
        loss:
          type: number
          format: double
          description: Σ(y − ŷ)² + λ·Σw².
        weights:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: 'For a model of exactly two weights: their values, in the columns'' own units.'
    UnknownSpecies:
      type: object
      description: A value of `species` or `evolves_to` that is no species.
      required:
      - name
      - rows
      properties:
        name:
          type: string
          description: As its first row spells it, cut at 60 characters.
        rows:
          type: integer
          description: The number of rows that have it.
          minimum: 0
    Warning:
      type: object
      description: A condition that did not fail the request.
      required:
      - code
      - detail
      - params
      properties:
        code:
          type: string
          description: |-
            The kind of warning. A code never changes.

            | Code | Meaning |
            | --- | --- |
            | `ignored_field` | A key was not used, and may be a misspelling of one that would be. |
            | `inputs_ignored` | The fit does not use some optional inputs of the request. |
            | `species_not_trained` | The fit had no training row of this species. |
            | `event_only` | The requested evolution is possible only during events. |
            | `outside_training_range` | An input is outside the range of the training rows. |
            | `uncertain_range` | The fit has too few rows for a range with 90% coverage. |
            | `unknown_branch` | The fit's data did not say which of several evolutions it was, or lacks some. |
            | `unknown_species` | The game has no species of this name, so it is matched as plain text. |
            | `possible_duplicate` | An earlier step of the plan, for `params.row`, may be the same Pokémon. |
            | `skipped_row` | A row lacks a value that the model uses. |
            | `refused_row` | The model cannot predict a row that it was to be scored on. |
            | `impossible_cp` | A row has a CP below the game's minimum. |
            | `impossible_evolution` | A row names an evolution that the game does not have. |
            | `odd_row` | A row is likely mistyped; `params.dropped` says whether it was dropped. |
            | `repeated_rows` | Rows of a group are duplicates. |
            | `too_few_rows` | A group has too few rows for all its weights, and gets fewer. |
            | `redundant_columns` | Some terms are linearly dependent. |
            | `overfitting` | The validation error is far above the training error. |
            | `not_converged` | The descent stopped short of the minimum. |
            | `preset_left_out` | Model selection skipped some presets. |
            | `compared_on_fewer_rows` | Missing values made model selection compare on fewer rows than the model has. |
            | `formula_contradicted` | The latest rows of an evolution contradict the formula, so a calibrated model corrects it. |
            | `uncorrected_rows` | Some rows contradict the formula, but are too few, too old or too ambiguous to correct it. |
            | `reporter_limit` | A reporter has more rows than count, so its earlier ones were not used. |
            | `species_lost` | The new default predicts fewer species than the old one. |
        detail:
          type: string
          description: The cause and the remedy, in English.
        params:
          type: object
          description: The values in `detail`, as data. `reason` distinguishes the causes of one code.
        field:
          type: string
          description: The affected field or column.
        line:
          type: integer
          format: int64
          description: The 1-based line number in the upload.
          minimum: 0
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: 'The value of `EVOCP_TOKEN`, or else a secret from the token file. `evocp token` prints one. An operation''s `security` names the scope that it requires: `observe`, `train`, or `admin`, which includes the others.'
tags:
- name: predictions
  description: CP after evolution, for one Pokémon or a box.
- name: species
  description: Names, base stats and evolutions.
- name: tables
  description: The game tables in use, and their replacement by a game master.
- name: models
  description: Train, compare, activate and delete fits.
- name: observations
  description: Evolutions that players reported, to train and evaluate on.
- name: service
  description: Health, and this document.
