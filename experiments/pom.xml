<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.ctrlbench</groupId>
    <artifactId>ctrlbench</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>ctrlbench-experiments</artifactId>
  <description>Studies, reports and the command line.</description>

  <dependencies>
    <dependency>
      <groupId>org.ctrlbench</groupId>
      <artifactId>ctrlbench-models</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.ctrlbench</groupId>
      <artifactId>ctrlbench-adp</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.ctrlbench</groupId>
      <artifactId>ctrlbench-ipa</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.ctrlbench</groupId>
      <artifactId>ctrlbench-fvi</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>de.siegmar</groupId>
      <artifactId>fastcsv</artifactId>
      <version>3.6.0</version>
    </dependency>
  </dependencies>

  <profiles>
    <!-- Gathers every jar that the launcher runs. -->
    <profile>
      <id>launcher</id>
      <build>
        <plugins>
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
                  <outputDirectory>${project.build.directory}/lib</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
