# Build from the root of the checkout; docs/deployment/image.md has the targets and arguments.
#   docker build -f deploy/image/Dockerfile -t ontobeam .

FROM python:3.11-bookworm AS install
ARG DEVICE=cpu
ARG EXTRAS=s3,gcp
ARG VOCAB=bundled
ENV UV_COMPILE_BYTECODE=1
COPY . /src
RUN /src/deploy/image/install /opt/ontobeam "$DEVICE" "$EXTRAS" "$VOCAB"

FROM maven:3.9-eclipse-temurin-17 AS runner
COPY deploy/flink /src
RUN mvn -B -f /src/pom.xml -Djar.folder=/runner

FROM apache/beam_python3.11_sdk:2.78.0 AS beam

# Only its launcher is taken, which has to keep step with the service.
# hadolint ignore=DL3007
FROM gcr.io/dataflow-templates-base/python311-template-launcher-base:latest AS launcher

FROM python:3.11-slim-bookworm AS base
RUN useradd --uid 9999 --create-home ontobeam
COPY --from=install /opt/ontobeam/venv /opt/ontobeam/venv
COPY --from=install --chown=9999 /opt/ontobeam/cache /opt/ontobeam/cache
# PyTorch's wheels hold CUDA itself. The host mounts its driver at the library path below.
ENV PATH=/opt/ontobeam/venv/bin:$PATH \
    ONTOBEAM_CACHE=/opt/ontobeam/cache \
    HF_HOME=/opt/ontobeam/cache/huggingface \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility

# Both the Flex Template's launcher and the workers.
FROM base AS dataflow
COPY --from=beam /opt/apache/beam /opt/apache/beam
COPY --from=launcher /opt/google/dataflow/python_template_launcher /opt/google/dataflow/
COPY deploy/dataflow/launch.py /opt/ontobeam/
# Dataflow starts a process for each core, so each keeps to one thread.
ENV FLEX_TEMPLATE_PYTHON_PY_FILE=/opt/ontobeam/launch.py \
    OMP_NUM_THREADS=1 \
    RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1
ENTRYPOINT ["/opt/apache/beam/boot"]

# Both the launcher and the worker pool.
FROM base AS flink
COPY --from=runner /runner/beam-flink-runner.jar /opt/ontobeam/
USER 9999
ENTRYPOINT ["ontobeam"]

FROM base AS ontobeam
USER 9999
WORKDIR /home/ontobeam
ENTRYPOINT ["ontobeam"]
