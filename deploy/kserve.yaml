# evocp as a KServe custom predictor, on the Open Inference Protocol. Push the image to your
# registry, set `image` below, and run:
#   kubectl create secret generic evocp --from-literal=EVOCP_TOKEN="$(openssl rand -hex 24)" \
#     --from-literal=EVOCP_DATABASE_URL='postgres://evocp:PASSWORD@db.example/evocp?sslmode=verify-full'
#   kubectl apply -f deploy/kserve.yaml
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  # KServe uses this as the model's name, as in /v2/models/default/infer. Any model's name works.
  name: default
spec:
  predictor:
    # Longer than server.shutdown_delay_seconds plus server.shutdown_seconds.
    terminationGracePeriodSeconds: 35
    containers:
      - name: kserve-container
        image: registry.example/evocp:0.2.0
        ports:
          - containerPort: 8080
            protocol: TCP
        env:
          - { name: PROTOCOL, value: v2 }
          - { name: EVOCP_LOG__FORMAT, value: json }
          - { name: EVOCP_SERVER__SHUTDOWN_DELAY_SECONDS, value: "5" }
        envFrom:
          - secretRef: { name: evocp }
        readinessProbe:
          httpGet: { path: /v2/health/ready, port: 8080 }
        resources:
          requests: { cpu: 250m, memory: 512Mi }
          limits: { cpu: "2", memory: 2Gi }
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: { drop: [ALL] }
          runAsNonRoot: true
