<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.ctrlbench</groupId>
    <artifactId>ctrlbench</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>ctrlbench-benchmarks</artifactId>
  <description>JMH benchmarks.</description>

  <dependencies>
    <dependency>
      <groupId>org.ctrlbench</groupId>
      <artifactId>ctrlbench-adp</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.ctrlbench</groupId>
      <artifactId>ctrlbench-ipa</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.ctrlbench</groupId>
      <artifactId>ctrlbench-fvi</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
  </dependencies>
</project>
