<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.ctrlbench</groupId>
    <artifactId>ctrlbench</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>ctrlbench-export</artifactId>
  <description>C, Python and MATLAB code generation.</description>

  <dependencies>
    <dependency>
      <groupId>org.ctrlbench</groupId>
      <artifactId>ctrlbench-models</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- The tests compare exported code with the policies of every kind of method. -->
    <dependency>
      <groupId>org.ctrlbench</groupId>
      <artifactId>ctrlbench-adp</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.ctrlbench</groupId>
      <artifactId>ctrlbench-ipa</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.ctrlbench</groupId>
      <artifactId>ctrlbench-fvi</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
