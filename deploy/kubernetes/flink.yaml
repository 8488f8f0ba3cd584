# A session cluster for the Flink Kubernetes operator. Task managers exist only while a job runs.
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: ontobeam
spec:
  image: flink:1.19.3-java17
  flinkVersion: v1_19
  serviceAccount: flink
  flinkConfiguration:
    taskmanager.numberOfTaskSlots: "1"
    restart-strategy.type: fixed-delay
    restart-strategy.fixed-delay.attempts: "5"
    restart-strategy.fixed-delay.delay: 30s
    # A new node may first have to pull the workers' image.
    slot.request.timeout: "1800000"
    resourcemanager.taskmanager-registration.timeout: 30min
    # The operator turns this off, and a job outlives its launcher.
    web.cancel.enable: "true"
    # The graph has dozens of shuffles, and the sorting kind would take 16 MB of buffers for each.
    taskmanager.network.sort-shuffle.min-parallelism: "256"
    taskmanager.memory.network.fraction: "0.2"
    # A job's jar is near the default limit of 100 MB.
    rest.server.max-content-length: "268435456"
    # Beam is loaded once, from lib/. The copy in each job's jar would never be unloaded.
    classloader.resolve-order: parent-first
    # Out of memory, the job manager would hang. Kubernetes restarts one that exits.
    env.java.opts.jobmanager: -XX:+ExitOnOutOfMemoryError
    jobmanager.memory.jvm-metaspace.size: 512m
    taskmanager.memory.jvm-metaspace.size: 512m
  podTemplate: # For both kinds of manager.
    spec:
      initContainers:
        - name: copy-beam
          image: registry.example.org/ontobeam:flink
          command: [cp, /opt/ontobeam/beam-flink-runner.jar, /beam/]
          volumeMounts:
            - name: beam
              mountPath: /beam
      containers:
        - name: flink-main-container
          volumeMounts:
            - name: beam
              subPath: beam-flink-runner.jar
              mountPath: /opt/flink/lib/beam-flink-runner.jar
      volumes:
        - name: beam
          emptyDir: {}
  jobManager:
    resource:
      cpu: 1
      memory: 2048m
  taskManager:
    resource:
      cpu: 0.5
      memory: 4096m
    podTemplate:
      spec:
        containers:
          - name: flink-main-container
          - name: worker-pool
            image: registry.example.org/ontobeam:flink
            command: [python, -m, ontobeam.pipeline.runners.worker_pool, "50000"]
            env:
              - name: OMP_NUM_THREADS # Or the models take a thread for each core of the node.
                value: "4"
            envFrom:
              - secretRef:
                  name: ontobeam-storage
            resources:
              requests:
                cpu: "4"
                memory: 8Gi
              limits:
                memory: 8Gi
                nvidia.com/gpu: 0 # 1 for a GPU, with an image built with DEVICE=cuda.
