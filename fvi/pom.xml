<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.ctrlbench</groupId>
    <artifactId>ctrlbench</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>ctrlbench-fvi</artifactId>
  <description>Continuous and robust fitted value iteration on Deeplearning4j networks.</description>

  <properties>
    <dl4j.version>1.0.0-M2.1</dl4j.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.ctrlbench</groupId>
      <artifactId>ctrlbench-models</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.deeplearning4j</groupId>
      <artifactId>deeplearning4j-nn</artifactId>
      <version>${dl4j.version}</version>
      <exclusions>
        <!-- Downloads, crash reports and data sets: none is used. -->
        <exclusion>
          <groupId>commons-net</groupId>
          <artifactId>commons-net</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.google.code.gson</groupId>
          <artifactId>gson</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.github.oshi</groupId>
          <artifactId>oshi-core</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.deeplearning4j</groupId>
          <artifactId>resources</artifactId>
        </exclusion>
        <exclusion>
          <groupId>it.unimi.dsi</groupId>
          <artifactId>fastutil</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- ND4J's own Maven profiles add the native libraries of the host, and of no other platform. -->
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native</artifactId>
      <version>${dl4j.version}</version>
      <scope>runtime</scope>
      <exclusions>
        <exclusion>
          <groupId>commons-net</groupId>
          <artifactId>commons-net</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Keeps ND4J's log off the terminal. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <excludes>
                <exclude>**/kernel/Vector*.java</exclude>
              </excludes>
            </configuration>
          </execution>
          <!-- javac always warns about an incubating module, so its two users compile apart. -->
          <execution>
            <id>vector-kernels</id>
            <phase>compile</phase>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <includes>
                <include>**/kernel/Vector*.java</include>
              </includes>
              <release combine.self="override"/>
              <source>17</source>
              <target>17</target>
              <failOnWarning>false</failOnWarning>
              <showWarnings>false</showWarnings>
              <compilerArgs>
                <arg>--add-modules=jdk.incubator.vector</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
