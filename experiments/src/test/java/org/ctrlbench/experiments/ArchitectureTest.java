package org.ctrlbench.experiments;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.numerics.Internal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Enforces the rules of docs/architecture.md on the compiled main classes.
class ArchitectureTest {
  private static final String ROOT = "org.ctrlbench.";

  /// The packages that may hold public types without [Internal].
  private static final Set<String> API_PACKAGES =
      Set.of(
          "numerics",
          "envs",
          "envs.budget",
          "envs.cost",
          "envs.design",
          "envs.log",
          "envs.math",
          "envs.plant",
          "envs.scenario",
          "envs.sim",
          "envs.step",
          "envs.task",
          "models.basis",
          "models.logged",
          "models.lqr",
          "models.method",
          "models.policy",
          "models.problem",
          "models.run",
          "models.score",
          "models.store",
          "experiments",
          "experiments.analysis",
          "experiments.study",
          "experiments.table");

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("/test/org/"))
          .importPackages("org.ctrlbench");

  @Test
  void modulesUseOnlyLowerModules() {
    var architecture = layeredArchitecture().consideringOnlyDependenciesInLayers();
    for (String module :
        List.of("numerics", "envs", "models", "adp", "ipa", "fvi", "export", "experiments")) {
      architecture = architecture.layer(module).definedBy(ROOT + module + "..");
    }
    for (String module : List.of("adp", "ipa", "fvi", "export")) {
      architecture =
          architecture.whereLayer(module).mayOnlyAccessLayers("models", "envs", "numerics");
    }
    architecture
        .whereLayer("numerics")
        .mayNotAccessAnyLayer()
        .whereLayer("envs")
        .mayOnlyAccessLayers("numerics")
        .whereLayer("models")
        .mayOnlyAccessLayers("envs", "numerics")
        // Methods are found through ServiceLoader, so no command or report names one.
        .whereLayer("experiments")
        .mayOnlyAccessLayers("export", "models", "envs", "numerics")
        .check(CLASSES);
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching(ROOT + "(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @ParameterizedTest
  @CsvSource({
    "picocli.., experiments.cli..",
    "org.deeplearning4j.., fvi.dl4j",
    "org.nd4j.., fvi.dl4j",
    "org.hipparchus.ode.., numerics.ode",
    "jdk.incubator.vector, fvi.backend.."
  })
  void libraryIsUsedByOnePackage(String libraryPackage, String ownerPackage) {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + ownerPackage)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(libraryPackage)
        .check(CLASSES);
  }

  @Test
  void onlyChildProcessStartsProcesses() {
    noClasses()
        .that()
        .doNotHaveSimpleName("ChildProcess")
        .should()
        .callMethod(ProcessBuilder.class, "start")
        .check(CLASSES);
  }

  @Test
  void everyInputErrorHasErrorCode() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(BadInputException.class)
        .should()
        .callConstructor(BadInputException.class, String.class)
        .orShould()
        .callConstructor(BadInputException.class, String.class, Throwable.class)
        .check(CLASSES);
  }

  @Test
  void publicTypesOutsideApiPackagesAreInternal() {
    assertEquals(
        List.of(),
        streamApiTypes()
            .filter(type -> !API_PACKAGES.contains(type.getPackageName().substring(ROOT.length())))
            .map(JavaClass::getName)
            .sorted()
            .toList());
  }

  @Test
  void apiSignaturesContainOnlyApiTypes() {
    assertEquals(
        List.of(),
        streamApiTypes()
            .flatMap(type -> type.getMembers().stream())
            .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
            .filter(member -> !member.isAnnotatedWith(Internal.class))
            .filter(ArchitectureTest::exposesInternalType)
            .map(JavaMember::getFullName)
            .sorted()
            .toList());
  }

  @Test
  void topLevelTypesHaveUniqueSimpleNames() {
    assertEquals(
        List.of(),
        CLASSES.stream()
            .filter(type -> type.isTopLevelClass() && !type.getName().endsWith("package-info"))
            .collect(groupingBy(JavaClass::getSimpleName))
            .values()
            .stream()
            .filter(types -> types.size() > 1)
            .toList());
  }

  private static Stream<JavaClass> streamApiTypes() {
    return CLASSES.stream().filter(ArchitectureTest::isApiType);
  }

  private static boolean isApiType(JavaClass type) {
    return type.getModifiers().contains(JavaModifier.PUBLIC)
        && !type.isAnnotatedWith(Internal.class)
        && !type.getPackage().isAnnotatedWith(Internal.class)
        && type.getEnclosingClass().map(ArchitectureTest::isApiType).orElse(true);
  }

  private static boolean exposesInternalType(JavaMember member) {
    return member.getAllInvolvedRawTypes().stream()
        .anyMatch(type -> type.getName().startsWith(ROOT) && !isApiType(type));
  }
}
