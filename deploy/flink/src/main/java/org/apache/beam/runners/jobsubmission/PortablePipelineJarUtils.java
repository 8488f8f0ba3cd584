package org.apache.beam.runners.jobsubmission;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import org.apache.beam.model.pipeline.v1.RunnerApi.Pipeline;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.Message;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.Struct;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.util.JsonFormat;

/**
 * Takes the place of Beam's class in the jar, and has only what a submitted jar uses.
 *
 * <p>Flink never unloads the copy of Beam that comes with each job (apache/beam#32372), so the
 * cluster loads one copy, from its lib folder. Beam's class would then look for the pipeline in
 * that folder too. This one looks in the job's jar.
 */
public class PortablePipelineJarUtils {
  public static String getDefaultJobName() throws IOException {
    Struct.Builder manifest = read("pipeline-manifest.json", Struct.newBuilder());
    return manifest.getFieldsOrThrow("defaultJobName").getStringValue();
  }

  public static Pipeline getPipelineFromClasspath(String job) throws IOException {
    return read(job + "/pipeline.json", Pipeline.newBuilder()).build();
  }

  public static Struct getPipelineOptionsFromClasspath(String job) throws IOException {
    return read(job + "/pipeline-options.json", Struct.newBuilder()).build();
  }

  private static <T extends Message.Builder> T read(String name, T message) throws IOException {
    String path = "BEAM-PIPELINE/" + name;
    ClassLoader ofTheJob = Thread.currentThread().getContextClassLoader();
    try (InputStream stream = ofTheJob.getResourceAsStream(path)) {
      if (stream == null) {
        throw new FileNotFoundException("The job's jar has no " + path);
      }
      JsonFormat.parser().merge(new String(stream.readAllBytes(), StandardCharsets.UTF_8), message);
    }
    return message;
  }
}
