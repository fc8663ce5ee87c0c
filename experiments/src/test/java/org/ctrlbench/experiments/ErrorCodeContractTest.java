package org.ctrlbench.experiments;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.envs.ErrorDetail;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/// Checks the uses of error codes in the bytecode of all modules. The compiler cannot check the
/// number of varargs values, and many error paths run only on a rare failure.
class ErrorCodeContractTest {
  /// A read of `code`, and the length of the varargs array that directly follows it, if any.
  private record CodeUse(String className, ErrorCode code, OptionalInt valueCount) {}

  private static final Map<String, ErrorCode> CODE_BY_FIELD = new HashMap<>();
  private static final List<CodeUse> USES = new ArrayList<>();

  @BeforeAll
  static void scanMainClasses() throws IOException {
    var classes =
        new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("/test/org/"))
            .importPackages("org.ctrlbench");
    for (JavaClass type : classes) {
      if (type.isEnum() && type.isAssignableTo(ErrorCode.class)) {
        for (Object constant : type.reflect().getEnumConstants()) {
          var code = (ErrorCode) constant;
          CODE_BY_FIELD.put(type.getName().replace('.', '/') + "." + code.name(), code);
        }
      }
    }
    for (JavaClass type : classes) {
      try (InputStream in = type.getSource().orElseThrow().getUri().toURL().openStream()) {
        for (MethodModel method : ClassFile.of().parse(in.readAllBytes()).methods()) {
          // An enum's synthetic $values() reads every constant.
          if (!method.methodName().equalsString("$values")) {
            method.code().ifPresent(body -> collectUses(type.getSimpleName(), body));
          }
        }
      }
    }
  }

  @Test
  void passesOneValueForEachField() {
    List<CodeUse> calls = USES.stream().filter(use -> use.valueCount().isPresent()).toList();
    assertTrue(calls.size() > 50, "calls found: " + calls.size());
    assertEquals(
        List.of(),
        calls.stream()
            .filter(
                use -> use.valueCount().getAsInt() != ErrorDetail.listFieldNames(use.code()).size())
            .toList());
  }

  @Test
  void usesEveryCode() {
    Set<ErrorCode> usedCodes = USES.stream().map(CodeUse::code).collect(Collectors.toSet());
    assertEquals(
        List.of(),
        CODE_BY_FIELD.keySet().stream()
            .filter(field -> !usedCodes.contains(CODE_BY_FIELD.get(field)))
            .sorted()
            .toList());
  }

  private static void collectUses(String className, CodeModel body) {
    List<Instruction> instructions =
        body.elementStream()
            .filter(Instruction.class::isInstance)
            .map(Instruction.class::cast)
            .toList();
    for (int i = 0; i < instructions.size(); i++) {
      if (instructions.get(i) instanceof FieldInstruction field
          && field.opcode() == Opcode.GETSTATIC) {
        ErrorCode code = CODE_BY_FIELD.get(field.owner().asInternalName() + "." + field.name());
        if (code != null) {
          USES.add(new CodeUse(className, code, findVarargsLength(instructions, i + 1)));
        }
      }
    }
  }

  /// javac compiles a varargs list to the constant length followed by `anewarray`.
  private static OptionalInt findVarargsLength(List<Instruction> instructions, int index) {
    return instructions.get(index) instanceof ConstantInstruction constant
            && constant.constantValue() instanceof Integer length
            && instructions.get(index + 1) instanceof NewReferenceArrayInstruction
        ? OptionalInt.of(length)
        : OptionalInt.empty();
  }
}
