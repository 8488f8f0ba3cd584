<?xml version="1.0" encoding="UTF-8"?>
<!-- Packs Beam's Flink runner, without Flink, into the jar that a launcher submits to a cluster. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>ontobeam</groupId>
  <artifactId>beam-flink-runner</artifactId>
  <version>1</version>

  <properties>
    <beam.version>2.70.0</beam.version>
    <maven.compiler.source>11</maven.compiler.source>
    <maven.compiler.target>11</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-runners-flink-1.19</artifactId>
      <version>${beam.version}</version>
      <exclusions>
        <!-- The cluster has these. -->
        <exclusion>
          <groupId>org.apache.flink</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.slf4j</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <directory>${jar.folder}</directory>
    <defaultGoal>package</defaultGoal>
    <finalName>beam-flink-runner</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.0</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <filters>
                <filter>
                  <!-- src/ has classes in their place. -->
                  <artifact>org.apache.beam:*</artifact>
                  <excludes>
                    <exclude>org/apache/beam/sdk/fn/server/ServerFactory*.class</exclude>
                    <exclude>org/apache/beam/runners/jobsubmission/PortablePipelineJarUtils*.class</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/*.DSA</exclude>
                    <exclude>META-INF/*.RSA</exclude>
                    <exclude>META-INF/*.SF</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
