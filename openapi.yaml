openapi: 3.0.3
info:
  title: gatewayd
  version: "1"
  description: |
    A loopback gateway that enforces per-notebook permissions in front of SiYuan.
    Every reply has an X-Request-Id header, under which the call is in the audit log.
  license:
    name: MIT
servers:
  - url: http://127.0.0.1:6807
security:
  - agent: []
components:
  securitySchemes:
    agent:
      type: http
      scheme: bearer
      description: An agent's token. The scheme Token works as well as Bearer.
    admin:
      type: http
      scheme: bearer
      description: The owner's token, from `gatewayd token --admin`.
    signInCode:
      type: http
      scheme: bearer
      description: From /admin/v1/sign-in-codes. It works once, within five minutes.
    session:
      type: http
      scheme: bearer
      description: From /admin/v1/session. It lasts twelve hours, or until the gateway stops or the admin token changes.
  parameters:
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: The same as the argument idempotency_key.
      schema: {type: string, maxLength: 200}
    OperationID: {name: id, in: path, required: true, description: A write's operation_id., schema: {type: string}}
    ByAgent: {name: agent, in: query, schema: {type: string}}
    ByNotebook: {name: notebook, in: query, description: A notebook's id., schema: {type: string}}
    ByOperation: {name: operation, in: query, description: "A tool, an endpoint or a kind of change.", schema: {type: string}}
    ByOperationID: {name: operation_id, in: query, schema: {type: string}}
    ByRequestID: {name: request_id, in: query, schema: {type: string}}
    Since: {name: since, in: query, schema: {type: string, format: date-time}}
    ByOutcome: {name: outcome, in: query, schema: {$ref: "#/components/schemas/Outcome"}}
    Until: {name: until, in: query, description: Exclusive., schema: {type: string, format: date-time}}
    PlaceID: {name: id, in: path, required: true, schema: {type: string}}
    ConfigVersion:
      name: If-Match
      in: header
      description: The list's version. If anything in the config has changed since, nothing is saved and the reply is 409 version_changed.
      schema: {type: string}
    AgentName: {name: name, in: path, required: true, schema: {type: string}}
    AgentID:
      name: If-Match
      in: header
      description: The agent's id. If another agent has the name now, it is left alone and the reply is 409 version_changed.
      schema: {type: string}
  requestBodies:
    Rule:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [permissions]
            description: Without ask, the entry keeps its own.
            properties:
              permissions: {$ref: "#/components/schemas/Permissions"}
              ask: {$ref: "#/components/schemas/Ask"}
              named_only:
                type: array
                description: Letters that the default token does not get. Those that the entry has stay, until the letter itself is taken away.
                items: {type: string, enum: [W, D, NONE]}
              expected: {$ref: "#/components/schemas/Expected"}
    Removal:
      content:
        application/json:
          schema:
            type: object
            properties:
              expected: {$ref: "#/components/schemas/Expected"}
  responses:
    Pass:
      description: A secret that stands in for the admin token.
      content:
        application/json:
          schema:
            type: object
            required: [token, expires]
            properties:
              token: {type: string}
              expires: {type: string, format: date-time}
    Rules:
      description: The rules in force. After a change, the names are those that SiYuan last gave.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/RuleList"}
    Agents:
      description: The named agents, oldest first, expired ones included.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/AgentList"}
    Operation:
      description: A write. Only showOperation gives its diff.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Operation"}
    Operations:
      description: Writes, without their diffs.
      content:
        application/json:
          schema:
            type: object
            required: [operations]
            properties:
              operations:
                type: array
                items: {$ref: "#/components/schemas/Operation"}
    Problem:
      description: |
        400 bad arguments; 401 no or wrong token; 403 denied, id not resolvable, not offered, bad Host or Origin;
        404 no such tool; 409 path taken, version changed or undo refused; 413 too large; 429 too fast;
        502 SiYuan failed or did nothing; 503 SiYuan is down or booting, or the audit log or undo store cannot be written;
        504 SiYuan timed out.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Kernel:
      description: SiYuan's own envelope. Only getFile answers with a file's bytes.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Envelope"}
        "*/*":
          schema: {type: string, format: binary}
    KernelProblem:
      description: The gateway's refusal in SiYuan's envelope, with the HTTP status as code.
      content:
        application/json:
          schema:
            type: object
            required: [code, msg, data]
            properties:
              code: {type: integer}
              msg: {type: string}
              data: {$ref: "#/components/schemas/Problem"}
    Health:
      description: All is well.
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: {type: string, enum: [ok, ready]}
              siyuan: {type: string, description: The kernel's version.}
  schemas:
    Envelope:
      type: object
      required: [code, msg]
      properties:
        code: {type: integer}
        msg: {type: string}
        data: {nullable: true}
    Permissions:
      type: array
      description: Any mix of R, W and D, or NONE alone. An empty list is NONE.
      items: {type: string, enum: [R, W, D, NONE]}
    AgentEdits:
      type: object
      description: What is left out stays as it is.
      properties:
        grants:
          type: object
          description: By the id of a notebook or a document. Null takes a grant away. Grants only narrow the rules, and what none covers is NONE.
          additionalProperties: {type: array, nullable: true, items: {type: string, enum: [R, W, D, NONE]}}
        ask: {$ref: "#/components/schemas/Ask"}
        expires: {type: string, description: "An RFC 3339 time, or empty for never."}
        rate_per_minute: {type: integer, minimum: 0, description: 0 is no limit.}
    Ask:
      type: array
      description: The letters whose use waits for the owner's approval.
      items: {type: string, enum: [W, D, NONE]}
    Expected:
      type: object
      description: The entry as it was last read. If it has changed since, nothing is saved and the reply is 409 version_changed.
      properties:
        absent: {type: boolean, description: The page had no rule of its own.}
        permissions: {$ref: "#/components/schemas/Permissions"}
        ask: {$ref: "#/components/schemas/Ask"}
    Outcome: {type: string, enum: [ok, denied, error, pending, dry_run, replayed, held, rejected, expired]}
    # BEGIN generated schemas
    Problem:
      type: object
      properties:
        status: {type: integer}
        code:
          type: string
          enum: [audit_unavailable, caller_left, conflict, forbidden_host, forbidden_origin, internal_error, invalid_arguments, kernel_failed, kernel_timeout, kernel_unavailable, method_not_allowed, not_found, not_offered, path_taken, permission_denied, rate_limited, storage_unavailable, too_large, unauthorized, version_changed]
        title: {type: string}
        request_id: {type: string}
        detail: {type: string}
        reason: {type: string}
        operation: {type: string}
        notebooks:
          type: array
          items:
            type: object
            properties:
              id: {type: string}
              name: {type: string}
              required:
                type: array
                items:
                  type: string
                  enum: [R, W, D, NONE]
              missing:
                type: array
                items:
                  type: string
                  enum: [R, W, D, NONE]
              gone: {type: boolean}
            required: [id, name, required]
        document_id: {type: string}
        operation_id: {type: string}
        retry_after_seconds: {type: integer}
      required: [status, code, title, detail]
    CatalogPage:
      type: object
      properties:
        schemaVersion: {type: integer}
        notice: {type: string}
        catalog:
          type: object
          properties:
            state: {type: string}
            source: {type: string}
            complete: {type: boolean}
            stale: {type: boolean}
            entryCount: {type: integer}
            invalidEntryCount: {type: integer}
            ageSeconds: {type: integer}
          required: [state, source, complete, stale, entryCount, invalidEntryCount, ageSeconds]
        entries:
          type: array
          items:
            type: object
            properties:
              installSpec:
                type: object
                properties:
                  kind: {type: string}
                  packageName: {type: string}
                required: [kind, packageName]
              evidence:
                type: object
                properties:
                  repositoryUrl: {type: string}
                  catalogPageUrl: {type: string}
                  matchedFields:
                    type: array
                    items: {type: string}
                  stars: {type: integer}
                  downloads: {type: integer}
                required: [repositoryUrl, catalogPageUrl]
            required: [evidence]
        next_cursor: {type: string}
      required: [schemaVersion, notice, catalog, entries]
    Need:
      type: object
      properties:
        task: {type: string}
        keywords:
          type: array
          description: About 3 short rephrasings, as a plugin would name it, in English and Chinese.
          maxItems: 8
          items: {type: string, maxLength: 200}
        locale:
          type: string
          enum: [en, zh]
        limit: {type: integer, minimum: 1, maximum: 100}
        current:
          type: object
          properties:
            plugins:
              type: array
              maxItems: 1000
              items:
                type: object
                properties:
                  entryId: {type: string, maxLength: 512}
                  moduleName: {type: string, maxLength: 512}
                  enabled: {type: boolean}
                additionalProperties: false
            tools:
              type: array
              maxItems: 1000
              items:
                type: object
                properties:
                  name: {type: string, maxLength: 512}
                  description: {type: string, maxLength: 16384}
                required: [name]
                additionalProperties: false
            skills:
              type: array
              maxItems: 1000
              items:
                type: object
                properties:
                  name: {type: string, maxLength: 512}
                  description: {type: string, maxLength: 16384}
                required: [name]
                additionalProperties: false
            skillsComplete: {type: boolean}
          additionalProperties: false
      required: [task]
      additionalProperties: false
    OwnerResolution:
      type: object
      properties:
        schemaVersion: {type: integer}
        decision: {type: string}
        notice: {type: string}
        locale: {type: string}
        current:
          type: object
          properties:
            possibleMatchCount: {type: integer}
            availableMatchCount: {type: integer}
            kinds:
              type: array
              items: {type: string}
            skillsComplete: {type: boolean}
            matches:
              type: array
              items:
                type: object
                properties:
                  kind: {type: string}
                  index: {type: integer}
                  name: {type: string}
                  available: {type: boolean}
                  description: {type: string}
                  matchedTerms:
                    type: array
                    items: {type: string}
                required: [kind, available, description, matchedTerms]
          required: [possibleMatchCount, availableMatchCount, kinds, skillsComplete, matches]
        candidates:
          type: array
          items:
            type: object
            properties:
              rank: {type: integer}
              installSpec:
                type: object
                properties:
                  kind: {type: string}
                  packageName: {type: string}
                required: [kind, packageName]
              evidence:
                type: object
                properties:
                  repositoryUrl: {type: string}
                  catalogPageUrl: {type: string}
                  matchedFields:
                    type: array
                    items: {type: string}
                  stars: {type: integer}
                  downloads: {type: integer}
                required: [repositoryUrl, catalogPageUrl]
              configured: {type: string}
              name: {type: string}
              owner: {type: string}
              description: {type: string}
              categories:
                type: array
                items: {type: string}
              matchedTerms:
                type: array
                items: {type: string}
            required: [rank, evidence, name, owner, description, categories, matchedTerms]
        catalog:
          type: object
          properties:
            state: {type: string}
            source: {type: string}
            complete: {type: boolean}
            stale: {type: boolean}
            entryCount: {type: integer}
            invalidEntryCount: {type: integer}
            ageSeconds: {type: integer}
            updated: {type: string}
          required: [state, source, complete, stale, entryCount, invalidEntryCount, ageSeconds]
        warnings:
          type: array
          items: {type: string}
        truncated: {type: boolean}
      required: [schemaVersion, decision, notice, locale, current, candidates, catalog, warnings, truncated]
    RuleList:
      type: object
      properties:
        notebooks:
          type: array
          items:
            type: object
            properties:
              id: {type: string}
              name: {type: string}
              document: {type: boolean}
              permissions:
                type: array
                items:
                  type: string
                  enum: [R, W, D, NONE]
              ask:
                type: array
                items:
                  type: string
                  enum: [R, W, D, NONE]
              named_only:
                type: array
                items:
                  type: string
                  enum: [R, W, D, NONE]
              gone: {type: boolean}
              label: {type: string}
              closed: {type: boolean}
              access:
                type: array
                items:
                  type: object
                  properties:
                    agent: {type: string}
                    permissions:
                      type: array
                      items:
                        type: string
                        enum: [R, W, D, NONE]
                    ask:
                      type: array
                      items:
                        type: string
                        enum: [R, W, D, NONE]
                    rule_id: {type: string}
                    grant_id: {type: string}
                    expired: {type: boolean}
                  required: [agent, permissions, rule_id]
            required: [id, name, permissions, gone, label, closed, access]
        documents:
          type: array
          items:
            type: object
            properties:
              id: {type: string}
              name: {type: string}
              document: {type: boolean}
              permissions:
                type: array
                items:
                  type: string
                  enum: [R, W, D, NONE]
              ask:
                type: array
                items:
                  type: string
                  enum: [R, W, D, NONE]
              named_only:
                type: array
                items:
                  type: string
                  enum: [R, W, D, NONE]
              gone: {type: boolean}
            required: [id, name, permissions, gone]
        places:
          type: array
          items:
            type: object
            properties:
              id: {type: string}
              title: {type: string}
              path: {type: string}
              link: {type: string}
              deleted: {type: boolean}
            required: [id, title, path]
        slips:
          type: array
          items:
            type: object
            properties:
              kind: {type: string}
              rule:
                type: object
                properties:
                  id: {type: string}
                  name: {type: string}
                  document: {type: boolean}
                  permissions:
                    type: array
                    items:
                      type: string
                      enum: [R, W, D, NONE]
                  ask:
                    type: array
                    items:
                      type: string
                      enum: [R, W, D, NONE]
                  named_only:
                    type: array
                    items:
                      type: string
                      enum: [R, W, D, NONE]
                required: [id, name, permissions]
              time: {type: string}
            required: [kind, rule, time]
        version: {type: string}
        config_problem: {type: string}
        kernel_problem: {type: string}
        kernel_reason: {type: string}
      required: [notebooks, documents, places, slips, version]
    TreeLevel:
      type: object
      properties:
        documents:
          type: array
          items:
            type: object
            properties:
              id: {type: string}
              name: {type: string}
              children: {type: integer}
              rule:
                type: object
                properties:
                  id: {type: string}
                  name: {type: string}
                  document: {type: boolean}
                  permissions:
                    type: array
                    items:
                      type: string
                      enum: [R, W, D, NONE]
                  ask:
                    type: array
                    items:
                      type: string
                      enum: [R, W, D, NONE]
                  named_only:
                    type: array
                    items:
                      type: string
                      enum: [R, W, D, NONE]
                required: [id, name, permissions]
              access:
                type: array
                items:
                  type: object
                  properties:
                    agent: {type: string}
                    permissions:
                      type: array
                      items:
                        type: string
                        enum: [R, W, D, NONE]
                    ask:
                      type: array
                      items:
                        type: string
                        enum: [R, W, D, NONE]
                    rule_id: {type: string}
                    grant_id: {type: string}
                    expired: {type: boolean}
                  required: [agent, permissions, rule_id]
            required: [id, name, children, rule, access]
      required: [documents]
    AgentList:
      type: object
      properties:
        agents:
          type: array
          items:
            type: object
            properties:
              id: {type: string}
              name: {type: string}
              grants: {type: object}
              ask:
                type: array
                items:
                  type: string
                  enum: [R, W, D, NONE]
              created: {type: string}
              expires: {type: string}
              rate_per_minute: {type: integer}
            required: [id, name, grants]
        problem: {type: string}
      required: [agents]
    NewToken:
      type: object
      properties:
        name: {type: string}
        token: {type: string}
        clients:
          type: array
          items:
            type: object
            properties:
              client: {type: string}
              title: {type: string}
              file: {type: string}
              text: {type: string}
            required: [client, title, text]
      required: [name, token, clients]
    RecordPage:
      type: object
      properties:
        records:
          type: array
          items:
            type: object
            properties:
              version: {type: integer}
              time: {type: string}
              request_id: {type: string}
              agent: {type: string}
              surface: {type: string}
              operation: {type: string}
              decision: {type: string}
              outcome: {type: string}
              after_pending: {type: boolean}
              targets:
                type: array
                items: {type: string}
              targets_omitted: {type: integer}
              documents:
                type: array
                items: {type: string}
              notebooks:
                type: array
                items:
                  type: object
                  properties:
                    id: {type: string}
                    name: {type: string}
                    required:
                      type: array
                      items:
                        type: string
                        enum: [R, W, D, NONE]
                    missing:
                      type: array
                      items:
                        type: string
                        enum: [R, W, D, NONE]
                    gone: {type: boolean}
                  required: [id, name, required]
              required:
                type: array
                items:
                  type: string
                  enum: [R, W, D, NONE]
              missing:
                type: array
                items:
                  type: string
                  enum: [R, W, D, NONE]
              reasons:
                type: array
                items:
                  type: object
                  properties:
                    kind: {type: string}
                    id: {type: string}
                    missing:
                      type: array
                      items:
                        type: string
                        enum: [R, W, D, NONE]
                  required: [kind]
              status: {type: integer}
              code: {type: string}
              operation_id: {type: string}
              change:
                type: object
                properties:
                  change_id: {type: string}
                  at: {type: string}
                  kind: {type: string}
                  source: {type: string}
                  notebook:
                    type: object
                    properties:
                      id: {type: string}
                      name: {type: string}
                      document: {type: boolean}
                      before:
                        type: array
                        items:
                          type: string
                          enum: [R, W, D, NONE]
                      after:
                        type: array
                        items:
                          type: string
                          enum: [R, W, D, NONE]
                      ask_before:
                        type: array
                        items:
                          type: string
                          enum: [R, W, D, NONE]
                      ask_after:
                        type: array
                        items:
                          type: string
                          enum: [R, W, D, NONE]
                      named_only_before:
                        type: array
                        items:
                          type: string
                          enum: [R, W, D, NONE]
                      named_only_after:
                        type: array
                        items:
                          type: string
                          enum: [R, W, D, NONE]
                      added: {type: boolean}
                      removed: {type: boolean}
                    required: [id, name, before, after]
                  token:
                    type: object
                    properties:
                      id: {type: string}
                      name: {type: string}
                      grants: {type: object}
                      ask:
                        type: array
                        items:
                          type: string
                          enum: [R, W, D, NONE]
                      created: {type: string}
                      expires: {type: string}
                      rate_per_minute: {type: integer}
                    required: [id, name, grants]
                required: [change_id, at, kind, source]
              duration_ms: {type: number}
              places:
                type: array
                items:
                  type: object
                  properties:
                    id: {type: string}
                    title: {type: string}
                    path: {type: string}
                    link: {type: string}
                    deleted: {type: boolean}
                  required: [id, title, path]
              causes:
                type: array
                items:
                  type: object
                  properties:
                    kind: {type: string}
                    place: {type: string}
                    missing:
                      type: array
                      items:
                        type: string
                        enum: [R, W, D, NONE]
                  required: [kind]
              write_status: {type: string}
              interrupted: {type: boolean}
            required: [version, time, request_id, agent, surface, operation, decision, outcome, targets, notebooks, duration_ms, places]
        next_cursor: {type: string}
        newer_cursor: {type: string}
        kernel_problem: {type: string}
      required: [records, newer_cursor]
    CallCounts:
      type: object
      properties:
        buckets:
          type: array
          items:
            type: object
            properties:
              start: {type: string}
              allowed: {type: integer}
              denied: {type: integer}
              failed: {type: integer}
              held: {type: integer}
            required: [start, allowed, denied, failed, held]
      required: [buckets]
    Summary:
      type: object
      properties:
        calls: {type: integer}
        read:
          type: object
          properties:
            total: {type: integer}
            places:
              type: array
              items:
                type: object
                properties:
                  id: {type: string}
                  title: {type: string}
                  path: {type: string}
                  link: {type: string}
                  deleted: {type: boolean}
                  calls: {type: integer}
                required: [id, title, path, calls]
          required: [total, places]
        changed:
          type: object
          properties:
            total: {type: integer}
            places:
              type: array
              items:
                type: object
                properties:
                  id: {type: string}
                  title: {type: string}
                  path: {type: string}
                  link: {type: string}
                  deleted: {type: boolean}
                  calls: {type: integer}
                required: [id, title, path, calls]
          required: [total, places]
        denied:
          type: object
          properties:
            total: {type: integer}
            places:
              type: array
              items:
                type: object
                properties:
                  id: {type: string}
                  title: {type: string}
                  path: {type: string}
                  link: {type: string}
                  deleted: {type: boolean}
                  calls: {type: integer}
                required: [id, title, path, calls]
          required: [total, places]
        kernel_problem: {type: string}
      required: [calls, read, changed, denied]
    Operation:
      type: object
      properties:
        id: {type: string}
        tool: {type: string}
        agent: {type: string}
        time: {type: string}
        status: {type: string}
        asked: {type: string}
        expires: {type: string}
        document_id: {type: string}
        document_path: {type: string}
        notebook_id: {type: string}
        places:
          type: array
          items:
            type: object
            properties:
              id: {type: string}
              title: {type: string}
              path: {type: string}
              link: {type: string}
              deleted: {type: boolean}
            required: [id, title, path]
        diff: {type: string}
        final: {type: string}
        undoable: {type: boolean}
        undone: {type: boolean}
        obstacle:
          type: object
          properties:
            status: {type: integer}
            code: {type: string}
            title: {type: string}
            request_id: {type: string}
            detail: {type: string}
            reason: {type: string}
            operation: {type: string}
            notebooks:
              type: array
              items:
                type: object
                properties:
                  id: {type: string}
                  name: {type: string}
                  required:
                    type: array
                    items:
                      type: string
                      enum: [R, W, D, NONE]
                  missing:
                    type: array
                    items:
                      type: string
                      enum: [R, W, D, NONE]
                  gone: {type: boolean}
                required: [id, name, required]
            document_id: {type: string}
            operation_id: {type: string}
            retry_after_seconds: {type: integer}
          required: [status, code, title, detail]
        reason: {type: string}
      required: [id, tool, agent, time, status, places, diff, undoable, undone]
    Discovery:
      type: object
      properties:
        siyuan:
          type: object
          properties:
            connected: {type: boolean}
            version: {type: string}
            problem: {type: string}
          required: [connected, version]
        tools:
          type: array
          items:
            type: object
            properties:
              name: {type: string}
              description: {type: string}
              allowed: {type: boolean, description: Whether your permissions let you use it on some notebook.}
              input_schema: {type: object}
            required: [name, description, allowed]
        note: {type: string}
      required: [siyuan, tools]
    # END generated schemas
paths:
  /healthz:
    get:
      operationId: health
      summary: The gateway is alive.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Health"}
        default: {$ref: "#/components/responses/Problem"}
  /readyz:
    get:
      operationId: readiness
      summary: SiYuan is reachable, has booted and takes the gateway's token.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Health"}
        default: {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics. They hold no notebook names, note text or secrets.
      security: []
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /openapi.yaml:
    get:
      operationId: description
      summary: This file.
      security: []
      responses:
        "200":
          description: OpenAPI 3.0.
          content:
            application/yaml: {}
        default: {$ref: "#/components/responses/Problem"}
  /api/{group}/{endpoint}:
    description: SiYuan's own API under the caller's permissions. docs/api.md lists the endpoints; any other is a 403.
    parameters:
      - {name: group, in: path, required: true, schema: {type: string}, example: block}
      - {name: endpoint, in: path, required: true, schema: {type: string}, example: getBlockKramdown}
    get:
      operationId: probeKernel
      summary: The system probes, which SiYuan also answers to GET.
      responses:
        "200": {$ref: "#/components/responses/Kernel"}
        default: {$ref: "#/components/responses/KernelProblem"}
    post:
      operationId: callKernel
      summary: Call a SiYuan endpoint.
      requestBody:
        content:
          application/json:
            schema: {type: object}
          multipart/form-data:
            schema: {type: object}
      responses:
        "200": {$ref: "#/components/responses/Kernel"}
        "202": {$ref: "#/components/responses/Kernel"}
        default: {$ref: "#/components/responses/KernelProblem"}
  /mcp:
    post:
      operationId: mcp
      summary: The tools over MCP's streamable HTTP, without sessions.
      parameters:
        - name: tools
          in: query
          description: With discover, the list has only siyuan_discover and siyuan_call.
          schema: {type: string, enum: [discover]}
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, description: A JSON-RPC 2.0 message.}
      responses:
        "200":
          description: A JSON-RPC 2.0 response.
          content:
            application/json:
              schema: {type: object}
        "202":
          description: A notification was accepted.
        "400":
          description: The request breaks the transport's rules.
        default: {$ref: "#/components/responses/Problem"}
  /v1/catalog:
    get:
      operationId: listCatalog
      summary: The plugin catalog's state and entries, with none of its free text.
      parameters:
        - {name: cursor, in: query, schema: {type: string}, description: The next_cursor of the previous page.}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/CatalogPage"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/tools:
    get:
      operationId: discoverTools
      summary: The same as the tool siyuan_discover.
      parameters:
        - {name: query, in: query, schema: {type: string}}
      responses:
        "200":
          description: The connection's state and the matching tools.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Discovery"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/tools/{name}:
    post:
      operationId: callTool
      summary: Call any tool. Each is described under its own path; siyuan_call takes a tool's name and arguments.
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        content:
          application/json:
            schema: {type: object}
      responses:
        "200":
          description: The tool's result.
          content:
            application/json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Problem"}
  /:
    get:
      operationId: console
      summary: The owner's console.
      security: []
      responses:
        "200":
          description: The page. It holds no data until it is signed in.
          content:
            text/html: {}
        default: {$ref: "#/components/responses/Problem"}
  /console/{file}:
    get:
      operationId: consoleFile
      summary: A script, style sheet or icon of the console.
      security: []
      parameters:
        - {name: file, in: path, required: true, schema: {type: string}, example: main.js}
      responses:
        "200":
          description: The file.
          content:
            text/javascript: {}
            text/css: {}
            image/svg+xml: {}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/sign-in-codes:
    post:
      operationId: issueSignInCode
      summary: Make the code for a sign-in link, /#code=CODE.
      security: [admin: []]
      responses:
        "200": {$ref: "#/components/responses/Pass"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/session:
    post:
      operationId: openSession
      summary: Sign in.
      security: [admin: [], signInCode: []]
      responses:
        "200": {$ref: "#/components/responses/Pass"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: closeSession
      summary: Sign out.
      security: [session: []]
      responses:
        "204": {description: The session has ended.}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/notebooks:
    get:
      operationId: listPermissions
      summary: List the notebooks, the page rules, and what each agent has on each notebook.
      security: [admin: [], session: []]
      responses:
        "200": {$ref: "#/components/responses/Rules"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/notebooks/{id}/permissions:
    put:
      operationId: setPermissions
      summary: Save a notebook's rule, with effect at once.
      security: [admin: [], session: []]
      parameters:
        - $ref: "#/components/parameters/PlaceID"
        - $ref: "#/components/parameters/ConfigVersion"
      requestBody: {$ref: "#/components/requestBodies/Rule"}
      responses:
        "200": {$ref: "#/components/responses/Rules"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: removeNotebookRule
      summary: Remove a notebook's entry. A notebook that exists then has R.
      security: [admin: [], session: []]
      parameters:
        - $ref: "#/components/parameters/PlaceID"
      requestBody: {$ref: "#/components/requestBodies/Removal"}
      responses:
        "200": {$ref: "#/components/responses/Rules"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/documents:
    get:
      operationId: listDocuments
      summary: List one level of the document tree, with what each agent has there and which rule and grant decide it.
      security: [admin: [], session: []]
      parameters:
        - {name: parent, in: query, required: true, description: A notebook's or a document's id., schema: {type: string}}
      responses:
        "200":
          description: The documents, in the owner's order.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TreeLevel"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/documents/{id}/permissions:
    put:
      operationId: setPageRule
      summary: Save the rule of a document and all below it, with effect at once.
      security: [admin: [], session: []]
      parameters:
        - $ref: "#/components/parameters/PlaceID"
        - $ref: "#/components/parameters/ConfigVersion"
      requestBody: {$ref: "#/components/requestBodies/Rule"}
      responses:
        "200": {$ref: "#/components/responses/Rules"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: removePageRule
      summary: Remove a document's rule, so that it follows the one above.
      security: [admin: [], session: []]
      parameters:
        - $ref: "#/components/parameters/PlaceID"
      requestBody: {$ref: "#/components/requestBodies/Removal"}
      responses:
        "200": {$ref: "#/components/responses/Rules"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/agents:
    get:
      operationId: listAgents
      summary: List the named agents.
      security: [admin: [], session: []]
      responses:
        "200": {$ref: "#/components/responses/Agents"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: addAgent
      summary: Make a token for one agent.
      security: [admin: [], session: []]
      requestBody:
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/AgentEdits"
                - type: object
                  required: [name]
                  properties:
                    name: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,39}$"}
      responses:
        "200":
          description: The token, which cannot be shown again, and the configuration for each known client.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/NewToken"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/agents/{name}:
    patch:
      operationId: changeAgent
      summary: Change a named agent, and keep its token.
      security: [admin: [], session: []]
      parameters:
        - $ref: "#/components/parameters/AgentName"
        - $ref: "#/components/parameters/AgentID"
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/AgentEdits"
      responses:
        "200": {$ref: "#/components/responses/Agents"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: revokeAgent
      summary: End a named agent's token.
      security: [admin: [], session: []]
      parameters:
        - $ref: "#/components/parameters/AgentName"
        - $ref: "#/components/parameters/AgentID"
      responses:
        "200": {$ref: "#/components/responses/Agents"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/audit:
    get:
      operationId: listAuditRecords
      summary: Read the audit log, last record first, with today's titles and the causes of denials.
      security: [admin: [], session: []]
      parameters:
        - $ref: "#/components/parameters/ByAgent"
        - $ref: "#/components/parameters/ByNotebook"
        - $ref: "#/components/parameters/ByOperation"
        - $ref: "#/components/parameters/ByOperationID"
        - $ref: "#/components/parameters/ByRequestID"
        - $ref: "#/components/parameters/ByOutcome"
        - $ref: "#/components/parameters/Until"
        - $ref: "#/components/parameters/Since"
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 100}}
        - {name: cursor, in: query, description: A next_cursor. Gives older records., schema: {type: string}}
        - {name: after, in: query, description: "A newer_cursor. Gives the records written since, oldest first.", schema: {type: string}}
      responses:
        "200":
          description: A page of records.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RecordPage"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/audit/counts:
    get:
      operationId: countCalls
      summary: Count allowed, denied, failed and held calls over time.
      security: [admin: [], session: []]
      parameters:
        - $ref: "#/components/parameters/ByAgent"
        - $ref: "#/components/parameters/ByNotebook"
        - $ref: "#/components/parameters/ByOperation"
        - $ref: "#/components/parameters/ByOperationID"
        - $ref: "#/components/parameters/ByRequestID"
        - $ref: "#/components/parameters/ByOutcome"
        - $ref: "#/components/parameters/Until"
        - {name: since, in: query, required: true, schema: {type: string, format: date-time}}
        - {name: bucket_seconds, in: query, required: true, schema: {type: integer, minimum: 1}}
      responses:
        "200":
          description: At most 10,000 buckets, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/CallCounts"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/audit/summary:
    get:
      operationId: summarize
      summary: List the documents that were read, changed and denied.
      security: [admin: [], session: []]
      parameters:
        - $ref: "#/components/parameters/ByAgent"
        - $ref: "#/components/parameters/ByNotebook"
        - $ref: "#/components/parameters/ByOperation"
        - $ref: "#/components/parameters/ByOperationID"
        - $ref: "#/components/parameters/ByRequestID"
        - $ref: "#/components/parameters/ByOutcome"
        - $ref: "#/components/parameters/Until"
        - $ref: "#/components/parameters/Since"
      responses:
        "200":
          description: At most 500 of each, the most often used first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Summary"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/approvals:
    get:
      operationId: listApprovals
      summary: List the writes that wait for approval, oldest first. showOperation gives the places and the diff.
      security: [admin: [], session: []]
      responses:
        "200": {$ref: "#/components/responses/Operations"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/operations/{id}:
    get:
      operationId: showOperation
      summary: Show a write that waits, or that the undo store holds.
      security: [admin: [], session: []]
      parameters:
        - $ref: "#/components/parameters/OperationID"
      responses:
        "200": {$ref: "#/components/responses/Operation"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/operations/{id}/approve:
    post:
      operationId: approve
      summary: Apply a held write exactly as it was planned, or fail because its target or the rules have changed.
      security: [admin: [], session: []]
      parameters:
        - $ref: "#/components/parameters/OperationID"
      responses:
        "200": {$ref: "#/components/responses/Operation"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/operations/{id}/reject:
    post:
      operationId: reject
      summary: Drop a held write.
      security: [admin: [], session: []]
      parameters:
        - $ref: "#/components/parameters/OperationID"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                reason: {type: string, maxLength: 500, description: For the agent.}
      responses:
        "200": {$ref: "#/components/responses/Operation"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/operations/{id}/undo:
    post:
      operationId: undoAsOwner
      summary: Undo any agent's write, whatever the permissions are now.
      security: [admin: [], session: []]
      parameters:
        - $ref: "#/components/parameters/OperationID"
      responses:
        "200":
          description: The result of undo_operation.
          content:
            application/json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/undo:
    post:
      operationId: undoWrites
      summary: Undo an agent's writes of a period, newest first. Each that stays comes with its obstacle.
      security: [admin: [], session: []]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [agent, since]
              properties:
                agent: {type: string}
                since: {type: string, format: date-time}
                until: {type: string, format: date-time}
                dry_run: {type: boolean, description: Only preview.}
                operation_ids: {type: array, items: {type: string}, description: "Only these, as from a preview."}
      responses:
        "200": {$ref: "#/components/responses/Operations"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/capabilities/resolve:
    post:
      operationId: resolveAsOwner
      summary: Resolve a need, with the catalog's own text. Never hand the reply to a model.
      security: [admin: [], session: []]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Need"}
      responses:
        "200":
          description: The full resolution, at most 512 KiB.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/OwnerResolution"}
        default: {$ref: "#/components/responses/Problem"}
  /admin/v1/status:
    get:
      operationId: status
      summary: Run the checks of `gatewayd doctor`.
      security: [admin: [], session: []]
      parameters:
        - {name: locale, in: query, schema: {type: string, enum: [en, zh], default: en}}
      responses:
        "200":
          description: The findings.
          content:
            application/json:
              schema:
                type: object
                required: [version, findings]
                properties:
                  version: {type: string}
                  findings:
                    type: array
                    items:
                      type: object
                      required: [check, level, summary]
                      properties:
                        check: {type: string}
                        level: {type: string, enum: [ok, warning, failure, skipped]}
                        summary: {type: string}
                        detail: {type: string}
                        fix: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  # BEGIN generated tools
  /v1/tools/siyuan_discover:
    post:
      operationId: siyuan_discover
      summary: Check the connection to SiYuan, and find note tools by keyword with their arguments.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                query: {type: string, description: 'Keywords in English or Chinese, or a tool''s name. Empty lists all tools in brief.', maxLength: 500}
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Discovery'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/list_notebooks:
    post:
      operationId: list_notebooks
      summary: List the notebooks, with your permissions on each.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {}
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  notebooks:
                    type: array
                    items:
                      type: object
                      properties:
                        id: {type: string}
                        name: {type: string}
                        closed: {type: boolean}
                        permissions:
                          type: array
                          description: 'Yours: R read, W write, D delete, move out or roll back.'
                          items:
                            type: string
                            enum: [R, W, D, NONE]
                        pages:
                          type: array
                          description: Documents at and below which you have more.
                          items:
                            type: object
                            properties:
                              id: {type: string}
                              path: {type: string}
                              permissions:
                                type: array
                                items:
                                  type: string
                                  enum: [R, W, D, NONE]
                            required: [id, path, permissions]
                      required: [id, name, closed, permissions]
                  warning: {type: string}
                required: [notebooks]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/unified_search:
    post:
      operationId: unified_search
      summary: Search the readable notes by content, tag or title, best hits first. If no block holds all the words, it ranks partial matches, so a question works.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                content: {type: string, description: 'Words or a question, in English or Chinese.', maxLength: 1000}
                tag: {type: string, description: 'Without #. Child tags match too.', maxLength: 500}
                filename: {type: string, description: Words of a title; content and tag are looked for inside., maxLength: 1000}
                notebook_id: {type: string}
                types:
                  type: array
                  description: d document, h heading, p paragraph, i list item, c code, t table.
                  maxItems: 20
                  items:
                    type: string
                    enum: [d, h, p, l, i, b, s, c, m, t, html, callout, query_embed, av, iframe, video, audio, widget]
                exact: {type: boolean, description: No partial matches.}
                updated_after: {type: string, description: '2026-01-31 (included), or with a time.', maxLength: 40}
                updated_before: {type: string, maxLength: 40}
                limit: {type: integer, description: 10 by default., minimum: 0, maximum: 1000}
                cursor: {type: string, description: From next_cursor; keep the other arguments.}
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  match: {type: string, description: 'all: each hit holds all the words. partial: no block does; these hold the most telling ones.'}
                  results:
                    type: array
                    items:
                      type: object
                      properties:
                        id: {type: string}
                        name: {type: string, description: The document's title.}
                        path: {type: string}
                        content: {type: string, description: The text around the match.}
                        labels: {type: string, description: 'The block''s name, alias and memo.'}
                        type: {type: string}
                        updated: {type: string}
                        document_id: {type: string}
                        notebook_id: {type: string}
                        task_id: {type: string, description: 'For set_task, if this is a task''s text.'}
                      required: [id, name, path, content, type, updated, document_id, notebook_id]
                  note: {type: string, description: Why there are no results.}
                  next_cursor: {type: string, description: 'Present when there is more: pass it as cursor.'}
                required: [match, results]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/get_recently_updated_documents:
    post:
      operationId: get_recently_updated_documents
      summary: List the readable documents that changed last, newest first.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                notebook_id: {type: string}
                limit: {type: integer, description: 10 by default., minimum: 0, maximum: 1000}
                cursor: {type: string, description: From next_cursor; keep the other arguments.}
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  results:
                    type: array
                    items:
                      type: object
                      properties:
                        id: {type: string}
                        name: {type: string, description: The document's title.}
                        path: {type: string}
                        content: {type: string, description: The text around the match.}
                        labels: {type: string, description: 'The block''s name, alias and memo.'}
                        type: {type: string}
                        updated: {type: string}
                        document_id: {type: string}
                        notebook_id: {type: string}
                        task_id: {type: string, description: 'For set_task, if this is a task''s text.'}
                      required: [id, name, path, content, type, updated, document_id, notebook_id]
                  note: {type: string, description: Why there are no results.}
                  next_cursor: {type: string, description: 'Present when there is more: pass it as cursor.'}
                required: [results]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/get_document_tree:
    post:
      operationId: get_document_tree
      summary: List the documents under a notebook or a document, nested, in the owner's custom order. A later page repeats the ancestors of its first document.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                id: {type: string, description: A notebook or a document. All readable notebooks by default.}
                depth: {type: integer, description: Levels to list; 1 by default., minimum: 0, maximum: 100}
                cursor: {type: string, description: From next_cursor; keep the other arguments.}
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  documents:
                    type: array
                    items:
                      type: object
                      properties:
                        id: {type: string}
                        name: {type: string}
                        path: {type: string}
                        notebook_id: {type: string}
                        title_only: {type: boolean, description: You can read only some documents below this one.}
                        child_count: {type: integer, description: 'Direct children, also those below the depth.'}
                        children:
                          type: array
                          items: {type: object}
                      required: [id, name, path, notebook_id, child_count, children]
                  next_cursor: {type: string, description: 'Present when there is more: pass it as cursor.'}
                required: [documents]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/get_document_content:
    post:
      operationId: get_document_content
      summary: Read a document as Markdown, in pages if it is long. Any tool takes a notebook's name, a path such as /Work/Projects/Apollo or a siyuan://blocks/ link in place of an id. For one section, pass a heading_id from get_document_outline and section_only. Refs and embeds are not expanded.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                document_id: {type: string}
                include_block_ids: {type: boolean, description: 'Follow each block with {: id="…"}.'}
                heading_id: {type: string, description: Start at this heading from get_document_outline.}
                section_only: {type: boolean, description: Stop at the end of that heading's section.}
                max_chars: {type: integer, description: The length of a page; 32 KB by default., minimum: 0, maximum: 4000000}
                cursor: {type: string, description: From next_cursor; keep the other arguments.}
              required: [document_id]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  document_id: {type: string}
                  notebook_id: {type: string}
                  title: {type: string}
                  attributes: {type: object, description: 'Such as tags, alias and custom-…; on the first page.'}
                  content: {type: string}
                  version: {type: string, description: For update_document's expected_version. Only the last page's allows an overwrite.}
                  next_cursor: {type: string, description: 'Present when there is more: pass it as cursor.'}
                required: [document_id, notebook_id, title, content, version]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/get_document_outline:
    post:
      operationId: get_document_outline
      summary: List a document's headings, with the ids at which get_document_content can start.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                document_id: {type: string}
                cursor: {type: string, description: From next_cursor; keep the other arguments.}
              required: [document_id]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  document_id: {type: string}
                  notebook_id: {type: string}
                  title: {type: string}
                  headings:
                    type: array
                    items:
                      type: object
                      properties:
                        id: {type: string}
                        level: {type: integer}
                        text: {type: string}
                      required: [id, level, text]
                  next_cursor: {type: string, description: 'Present when there is more: pass it as cursor.'}
                required: [document_id, notebook_id, title, headings]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/get_daily_notes:
    post:
      operationId: get_daily_notes
      summary: Read a notebook's daily notes, oldest first; the last seven days by default.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                notebook_id: {type: string}
                from: {type: string, description: YYYY-MM-DD; six days before to by default.}
                to: {type: string, description: 'YYYY-MM-DD, included; today by default.'}
                cursor: {type: string, description: From next_cursor; keep the other arguments.}
              required: [notebook_id]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  notes:
                    type: array
                    items:
                      type: object
                      properties:
                        date: {type: string}
                        document_id: {type: string}
                        content: {type: string}
                      required: [date, document_id, content]
                  next_cursor: {type: string, description: 'Present when there is more: pass it as cursor.'}
                required: [notes]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/get_asset:
    post:
      operationId: get_asset
      summary: Look at an image, or get another file, that a document links to. Up to 3 MiB; a larger PNG or JPEG is scaled down.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                document_id: {type: string}
                path: {type: string, description: 'As the document links to it: assets/…', maxLength: 4096}
              required: [document_id, path]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  media_type: {type: string}
                  content: {type: string, description: In Base64.}
                  note: {type: string}
                required: [media_type]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/get_backlinks:
    post:
      operationId: get_backlinks
      summary: List the readable blocks that refer to a document or a block.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                document_id: {type: string, description: Links to this document or to any block in it.}
                block_id: {type: string, description: Links to this block alone.}
                limit: {type: integer, description: 10 by default., minimum: 0, maximum: 1000}
                cursor: {type: string, description: From next_cursor; keep the other arguments.}
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  results:
                    type: array
                    items:
                      type: object
                      properties:
                        id: {type: string}
                        name: {type: string, description: The document's title.}
                        path: {type: string}
                        content: {type: string, description: The text around the match.}
                        labels: {type: string, description: 'The block''s name, alias and memo.'}
                        type: {type: string}
                        updated: {type: string}
                        document_id: {type: string}
                        notebook_id: {type: string}
                        task_id: {type: string, description: 'For set_task, if this is a task''s text.'}
                      required: [id, name, path, content, type, updated, document_id, notebook_id]
                  note: {type: string, description: Why there are no results.}
                  next_cursor: {type: string, description: 'Present when there is more: pass it as cursor.'}
                required: [results]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/list_all_tags:
    post:
      operationId: list_all_tags
      summary: List the tags of the readable notebooks, each with the number of documents that use it.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                prefix: {type: string, description: Only tags that start with this., maxLength: 500}
                depth: {type: integer, description: Levels to show; deeper tags count toward their parent. All by default., minimum: 0, maximum: 100}
                cursor: {type: string, description: From next_cursor; keep the other arguments.}
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  tags:
                    type: array
                    items:
                      type: object
                      properties:
                        label: {type: string}
                        document_count: {type: integer}
                      required: [label, document_count]
                  next_cursor: {type: string, description: 'Present when there is more: pass it as cursor.'}
                required: [tags]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/list_tasks:
    post:
      operationId: list_tasks
      summary: List the tasks (- [ ] items) in the readable notes. set_task ticks one.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                notebook_id: {type: string}
                document_id: {type: string}
                status:
                  type: string
                  description: open by default.
                  enum: [open, done, all]
                cursor: {type: string, description: From next_cursor; keep the other arguments.}
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  tasks:
                    type: array
                    items:
                      type: object
                      properties:
                        id: {type: string}
                        text: {type: string}
                        done: {type: boolean}
                        document_id: {type: string}
                        path: {type: string}
                      required: [id, text, done, document_id, path]
                  next_cursor: {type: string, description: 'Present when there is more: pass it as cursor.'}
                required: [tasks]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/query_sql:
    post:
      operationId: query_sql
      summary: 'Run a read-only SELECT on SiYuan''s index, which holds only what you can read. Tables: blocks(id, parent_id, root_id, box, path, hpath, name, alias, memo, tag, content, markdown, type, subtype, ial, created, updated), refs(block_id, root_id, def_block_id, def_block_root_id, content), attributes(block_id, name, value), spans, assets. box is the notebook, root_id the document.'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                stmt: {type: string, description: One SQLite SELECT. Without a LIMIT it gives 64 rows a page.}
                cursor: {type: string, description: From next_cursor; keep the other arguments.}
              required: [stmt]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  columns:
                    type: array
                    items: {type: string}
                  rows:
                    type: array
                    items: {type: object}
                  next_cursor: {type: string, description: 'Present when there is more: pass it as cursor.'}
                required: [columns, rows]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/get_database:
    post:
      operationId: get_database
      summary: Read a database's columns and rows. get_document_content gives its block_id.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                block_id: {type: string}
                query: {type: string, description: Only rows that hold all these words., maxLength: 500}
                limit: {type: integer, description: Default 50., minimum: 0, maximum: 1000}
                cursor: {type: string, description: From next_cursor; keep the other arguments.}
              required: [block_id]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  name: {type: string}
                  columns:
                    type: array
                    items:
                      type: object
                      properties:
                        name: {type: string}
                        type: {type: string}
                        options:
                          type: array
                          items: {type: string}
                        read_only: {type: boolean}
                      required: [name, type]
                  rows:
                    type: array
                    items:
                      type: object
                      properties:
                        id: {type: string}
                        block_id: {type: string}
                        values: {type: object}
                      required: [id, values]
                  row_count: {type: integer, description: On all pages.}
                  next_cursor: {type: string, description: 'Present when there is more: pass it as cursor.'}
                required: [name, columns, rows, row_count]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/create_document:
    post:
      operationId: create_document
      summary: Create a document from Markdown, with any missing parents. A path that is taken is refused.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                notebook_id: {type: string}
                path: {type: string, description: 'Titles from the top of the notebook, such as /Projects/Plan.', maxLength: 4096}
                content: {type: string, description: 'Markdown, without the title.'}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [notebook_id, path, content]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  document_id: {type: string}
                  notes:
                    type: array
                    description: Where content was stored in another form.
                    items: {type: string}
                  more_broken_links: {type: integer}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/append_to_document:
    post:
      operationId: append_to_document
      summary: 'Add Markdown to the end of a document. In any Markdown, ((id)) or ((id "words")) links to a document or a block, #tag# is a tag and "- [ ] text" a task.'
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                document_id: {type: string}
                content: {type: string, description: Markdown.}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [document_id, content]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  document_id: {type: string}
                  block_ids:
                    type: array
                    description: The outermost blocks that were written.
                    items: {type: string}
                  notes:
                    type: array
                    description: Where content was stored in another form.
                    items: {type: string}
                  more_broken_links: {type: integer}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [block_ids, undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/append_to_daily_note:
    post:
      operationId: append_to_daily_note
      summary: Add Markdown to today's daily note in a notebook, creating the note if need be.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                notebook_id: {type: string}
                content: {type: string, description: Markdown.}
                heading: {type: string, description: 'Append under this heading, adding it if need be.', maxLength: 500}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [notebook_id, content]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  document_id: {type: string}
                  block_ids:
                    type: array
                    description: The outermost blocks that were written.
                    items: {type: string}
                  notes:
                    type: array
                    description: Where content was stored in another form.
                    items: {type: string}
                  more_broken_links: {type: integer}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [block_ids, undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/replace_text:
    post:
      operationId: replace_text
      summary: 'Replace some text in a document: the cheap way to edit. All else stays as it is.'
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                document_id: {type: string}
                old_text: {type: string, description: 'Markdown, exactly as you read it.', maxLength: 200000}
                new_text: {type: string, description: Markdown. Empty removes.}
                replace_all: {type: boolean, description: Otherwise old_text must match once.}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [document_id, old_text, new_text]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  document_id: {type: string}
                  notes:
                    type: array
                    description: Where content was stored in another form.
                    items: {type: string}
                  more_broken_links: {type: integer}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                  replaced: {type: integer}
                  version: {type: string, description: For the next expected_version.}
                required: [undoable, replaced]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/update_document:
    post:
      operationId: update_document
      summary: Replace a document's body with new Markdown. For a small edit replace_text is far cheaper. Only the blocks that differ are written, so ids, attributes and links survive.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                document_id: {type: string}
                content: {type: string, description: 'The whole new body, as Markdown.'}
                expected_version: {type: string, description: The version that you read. A document read in pages needs its last page's., maxLength: 100}
                drop_other_pages: {type: boolean, description: Confirm content that is just one page of a long document.}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [document_id, content]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  document_id: {type: string}
                  notes:
                    type: array
                    description: Where content was stored in another form.
                    items: {type: string}
                  more_broken_links: {type: integer}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                  version: {type: string, description: For the next expected_version.}
                required: [undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/insert_block:
    post:
      operationId: insert_block
      summary: Insert Markdown before, after or inside a block, or at the start or end of a document. Beside a list item, the content becomes items of that list.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                content: {type: string, description: Markdown.}
                block_id: {type: string, description: The block that position refers to.}
                document_id: {type: string, description: Or the document that it refers to.}
                position:
                  type: string
                  description: By default after a block, and at the end of a document.
                  enum: [before, after, start, end]
                previous_id: {type: string, description: Or insert after this block.}
                next_id: {type: string, description: Or insert before this block.}
                parent_id: {type: string, description: 'Or insert first in this list, item, quote or document.'}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [content]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  document_id: {type: string}
                  block_ids:
                    type: array
                    description: The outermost blocks that were written.
                    items: {type: string}
                  notes:
                    type: array
                    description: Where content was stored in another form.
                    items: {type: string}
                  more_broken_links: {type: integer}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [block_ids, undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/update_block:
    post:
      operationId: update_block
      summary: Replace one block's content, keeping its id and attributes. get_document_content with include_block_ids gives the ids.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                block_id: {type: string}
                content: {type: string, description: Markdown. Further blocks in it are inserted after the first.}
                expected_text: {type: string, description: 'The block''s Markdown as you read it. If it has changed, nothing is written.'}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [block_id, content]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  document_id: {type: string}
                  block_ids:
                    type: array
                    description: The outermost blocks that were written.
                    items: {type: string}
                  notes:
                    type: array
                    description: Where content was stored in another form.
                    items: {type: string}
                  more_broken_links: {type: integer}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [block_ids, undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/set_task:
    post:
      operationId: set_task
      summary: Tick a task, or clear its check box.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                block_id: {type: string, description: 'A task, or its text.'}
                done: {type: boolean}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [block_id, done]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  document_id: {type: string}
                  task_id: {type: string}
                  done: {type: boolean}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [document_id, task_id, done, undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/move_blocks:
    post:
      operationId: move_blocks
      summary: Move blocks or a section, also to another document. Ids are kept, so links hold. Name the new place as for insert_block. Leaving a notebook needs D there.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                block_ids:
                  type: array
                  description: The blocks, in the order wanted.
                  maxItems: 200
                  items: {type: string}
                heading_id: {type: string, description: Or a heading with its section.}
                block_id: {type: string, description: The block that position refers to.}
                document_id: {type: string, description: Or the document that it refers to.}
                position:
                  type: string
                  description: By default after a block, and at the end of a document.
                  enum: [before, after, start, end]
                previous_id: {type: string, description: Or insert after this block.}
                next_id: {type: string, description: Or insert before this block.}
                parent_id: {type: string, description: 'Or insert first in this list, item, quote or document.'}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  document_id: {type: string, description: Where they are now.}
                  moved_count: {type: integer}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [document_id, moved_count, undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/delete_block:
    post:
      operationId: delete_block
      summary: Delete one block with all that is inside it. A heading goes alone, without its section.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                block_id: {type: string}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [block_id]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  document_id: {type: string}
                  notes:
                    type: array
                    description: Where content was stored in another form.
                    items: {type: string}
                  more_broken_links: {type: integer}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/edit_database:
    post:
      operationId: edit_database
      summary: 'Add, change or remove a database''s rows. Values go by column name, as get_database gives them: {"Task": "Call", "Due": "2026-03-01", "Tags": ["a"], "Done": true}. A relation takes row titles or ids; null empties a cell.'
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                block_id: {type: string}
                add:
                  type: array
                  maxItems: 500
                  items: {type: object}
                update:
                  type: array
                  maxItems: 500
                  items:
                    type: object
                    properties:
                      id: {type: string}
                      values: {type: object}
                    required: [id, values]
                    additionalProperties: false
                remove:
                  type: array
                  description: Row ids. Needs D.
                  maxItems: 500
                  items: {type: string}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [block_id]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  added_ids:
                    type: array
                    items: {type: string}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [added_ids, undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/rename_document:
    post:
      operationId: rename_document
      summary: Change a document's title.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                document_id: {type: string}
                title: {type: string}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [document_id, title]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  document_id: {type: string}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [document_id, undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/move_documents:
    post:
      operationId: move_documents
      summary: Move documents, with all below them, under a document or to the top of a notebook. It needs D where they are and W where they go.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                from_ids:
                  type: array
                  description: Document ids.
                  maxItems: 200
                  items: {type: string}
                to_parent_id: {type: string, description: The document to move them under.}
                to_notebook_root: {type: string, description: Or the notebook to whose top level they go.}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [from_ids]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  moved_count: {type: integer, description: Those that got a new parent.}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [moved_count, undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/set_attributes:
    post:
      operationId: set_attributes
      summary: Set the alias, bookmark, tags, name, memo or custom-* attributes of a document or a block.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                block_id: {type: string, description: A document or a block.}
                attributes: {type: object, description: By name; null removes. Commas separate aliases and tags.}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [block_id, attributes]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  document_id: {type: string}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [document_id, undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/delete_document:
    post:
      operationId: delete_document
      summary: Delete a document. undo_operation brings it back.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                document_id: {type: string}
                with_children: {type: boolean, description: Confirm that the documents below it go too.}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [document_id]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  document_id: {type: string}
                  removed:
                    type: array
                    description: The documents that went, as far as you can read them.
                    items:
                      type: object
                      properties:
                        id: {type: string}
                        path: {type: string}
                      required: [id, path]
                  more_broken_links: {type: integer}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [document_id, undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/upload_asset:
    post:
      operationId: upload_asset
      summary: Store an image or another file, and get the Markdown that links to it. The document itself is not changed.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                document_id: {type: string, description: The document that will link to the file.}
                filename: {type: string, description: 'A name such as chart.png, not a path.'}
                content: {type: string, description: 'The file''s bytes, in Base64.'}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [document_id, filename, content]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  path: {type: string}
                  markdown: {type: string, description: 'A link to the file, to write into the document.'}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/undo_operation:
    post:
      operationId: undo_operation
      summary: Take back one of your own writes. It refuses if the blocks that it touched have changed since. Undoing a create or a move needs D.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                operation_id: {type: string, description: From the result of one of your own writes., maxLength: 100}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [operation_id]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  undone_operation_id: {type: string}
                  document_id: {type: string}
                  more_broken_links: {type: integer}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [undone_operation_id, undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/list_operations:
    post:
      operationId: list_operations
      summary: List your own writes, newest first, or wait for one that needs the owner's approval.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                operation_id: {type: string, description: 'Just this one, with its result.', maxLength: 100}
                wait_seconds: {type: integer, description: 'Wait up to this long, 55 at most, for the owner''s decision.', minimum: 0}
                cursor: {type: string, maxLength: 100}
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  operations:
                    type: array
                    items:
                      type: object
                      properties:
                        operation_id: {type: string}
                        tool: {type: string}
                        status: {type: string, description: 'pending_approval, done, rejected, expired, failed or undone.'}
                        time: {type: string}
                        document_id: {type: string}
                        reason: {type: string}
                        result: {type: object}
                      required: [operation_id, tool, status, time]
                  next_cursor: {type: string}
                required: [operations]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/batch_replace_tag:
    post:
      operationId: batch_replace_tag
      summary: Rename or remove a tag, in one notebook or in all. Document tags change too, and tags below it, such as tag/child, follow a rename.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                old_tag: {type: string, description: 'Without its # marks.', maxLength: 500}
                new_tag: {type: string, description: Empty removes the tag., maxLength: 500}
                notebook_id: {type: string, description: 'Without it, every notebook changes and needs W.'}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [old_tag, new_tag]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  changed_documents: {type: integer, description: Among those that you can read.}
                  skipped_documents:
                    type: array
                    description: Ids of the first that keep the tag, being locked or read-only to you.
                    items: {type: string}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [changed_documents, undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/create_snapshot:
    post:
      operationId: create_snapshot
      summary: Save a snapshot of the whole workspace.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                memo: {type: string, description: Every agent can read it. "Auto snapshot" by default., maxLength: 500}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  snapshot_id: {type: string}
                  created: {type: boolean, description: False when nothing has changed since that snapshot.}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [created, undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/list_snapshots:
    post:
      operationId: list_snapshots
      summary: List the workspace's snapshots, newest first.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                page_number: {type: integer, description: From 1., minimum: 0, maximum: 1000000}
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  snapshots:
                    type: array
                    items:
                      type: object
                      properties:
                        id: {type: string}
                        memo: {type: string}
                        created: {type: string}
                        size: {type: integer, description: In bytes.}
                      required: [id, memo, created, size]
                  page_count: {type: integer}
                  total_count: {type: integer}
                required: [snapshots, page_count, total_count]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/rollback_to_snapshot:
    post:
      operationId: rollback_to_snapshot
      summary: Put the whole workspace back to a snapshot. It needs D on every notebook. To take back one write, use undo_operation.
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                snapshot_id: {type: string, maxLength: 64}
                dry_run: {type: boolean, description: Only show the diff.}
                idempotency_key: {type: string, description: Makes a retry safe., maxLength: 200}
              required: [snapshot_id]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  snapshot_id: {type: string}
                  status: {type: string, description: '"started", or "not started" in a dry run.'}
                  note: {type: string}
                  operation_id: {type: string, description: For undo_operation. A dry run has none.}
                  undoable: {type: boolean}
                  undo_note: {type: string, description: Why you cannot undo it.}
                  dry_run: {type: boolean}
                  needs_approval: {type: boolean, description: The write would wait for the owner.}
                  diff: {type: string, description: 'What a dry run would change, as far as you may read it.'}
                required: [snapshot_id, status, note, undoable]
        default: {$ref: '#/components/responses/Problem'}
  /v1/tools/capability_resolve:
    post:
      operationId: capability_resolve
      summary: 'Say whether something you already have, or a community plugin, could do a task. Always add keywords: matching is by words, on this machine, against a public catalog. Nothing is installed or run.'
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                task: {type: string}
                keywords:
                  type: array
                  description: About 3 short rephrasings, as a plugin would name it, in English and Chinese.
                  maxItems: 8
                  items: {type: string, maxLength: 200}
                locale:
                  type: string
                  enum: [en, zh]
                limit: {type: integer, minimum: 1, maximum: 100}
                current:
                  type: object
                  properties:
                    plugins:
                      type: array
                      maxItems: 1000
                      items:
                        type: object
                        properties:
                          entryId: {type: string, maxLength: 512}
                          moduleName: {type: string, maxLength: 512}
                          enabled: {type: boolean}
                        additionalProperties: false
                    tools:
                      type: array
                      maxItems: 1000
                      items:
                        type: object
                        properties:
                          name: {type: string, maxLength: 512}
                          description: {type: string, maxLength: 16384}
                        required: [name]
                        additionalProperties: false
                    skills:
                      type: array
                      maxItems: 1000
                      items:
                        type: object
                        properties:
                          name: {type: string, maxLength: 512}
                          description: {type: string, maxLength: 16384}
                        required: [name]
                        additionalProperties: false
                    skillsComplete: {type: boolean}
                  additionalProperties: false
              required: [task]
              additionalProperties: false
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema:
                type: object
                properties:
                  schemaVersion: {type: integer}
                  decision: {type: string}
                  notice: {type: string}
                  current:
                    type: object
                    properties:
                      possibleMatchCount: {type: integer}
                      availableMatchCount: {type: integer}
                      kinds:
                        type: array
                        items: {type: string}
                      skillsComplete: {type: boolean}
                      matches:
                        type: array
                        items:
                          type: object
                          properties:
                            kind: {type: string}
                            index: {type: integer}
                            name: {type: string}
                            available: {type: boolean}
                          required: [kind, available]
                    required: [possibleMatchCount, availableMatchCount, kinds, skillsComplete, matches]
                  candidates:
                    type: array
                    items:
                      type: object
                      properties:
                        rank: {type: integer}
                        installSpec:
                          type: object
                          properties:
                            kind: {type: string}
                            packageName: {type: string}
                          required: [kind, packageName]
                        evidence:
                          type: object
                          properties:
                            repositoryUrl: {type: string}
                            catalogPageUrl: {type: string}
                            matchedFields:
                              type: array
                              items: {type: string}
                            stars: {type: integer}
                            downloads: {type: integer}
                          required: [repositoryUrl, catalogPageUrl]
                        configured: {type: string}
                      required: [rank, evidence]
                  catalog:
                    type: object
                    properties:
                      state: {type: string}
                      source: {type: string}
                      complete: {type: boolean}
                      stale: {type: boolean}
                      entryCount: {type: integer}
                      invalidEntryCount: {type: integer}
                      ageSeconds: {type: integer}
                    required: [state, source, complete, stale, entryCount, invalidEntryCount, ageSeconds]
                required: [schemaVersion, decision, notice, current, candidates, catalog]
        default: {$ref: '#/components/responses/Problem'}
  # END generated tools
