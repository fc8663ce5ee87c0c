<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.ctrlbench</groupId>
    <artifactId>ctrlbench</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>ctrlbench-cluster</artifactId>
  <description>Runs a study's trials on Apache Spark.</description>

  <dependencies>
    <dependency>
      <groupId>org.ctrlbench</groupId>
      <artifactId>ctrlbench-experiments</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Named here, and before Spark, so that Maven picks its Jackson annotations and not Spark's. -->
    <dependency>
      <groupId>org.ctrlbench</groupId>
      <artifactId>ctrlbench-models</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-core_2.13</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
      <!-- ND4J needs these too. Maven would count them as provided, and leave them out of lib. -->
      <exclusions>
        <exclusion>
          <groupId>commons-codec</groupId>
          <artifactId>commons-codec</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.apache.commons</groupId>
          <artifactId>commons-collections4</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.apache.commons</groupId>
          <artifactId>commons-compress</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.apache.commons</groupId>
          <artifactId>commons-lang3</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.apache.commons</groupId>
          <artifactId>commons-math3</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <finalName>ctrlbench-cluster</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <mainClass>org.ctrlbench.cluster.SparkDriver</mainClass>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <!-- The jars stay apart. A trial's key holds their digests, and must be that of a local run. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <stripVersion>true</stripVersion>
              <overWriteReleases>true</overWriteReleases>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- The tests submit the packaged jars. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <phase>integration-test</phase>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
