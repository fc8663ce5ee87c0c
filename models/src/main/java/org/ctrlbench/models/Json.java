package org.ctrlbench.models;

import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.sim.PlantUsage;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.AccessorNamingStrategy;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedMethod;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.introspect.DefaultAccessorNamingStrategy;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.node.ObjectNode;

/// The JSON dialect of settings, run records and model files.
///
/// A record's keys are exactly its components, in snake_case and in declaration order. Enum
/// constants are written by name, in lower case. Unknown keys are errors.
public final class Json {
  /// The shared, immutable mapper. It throws the unchecked [tools.jackson.core.JacksonException].
  public static final JsonMapper MAPPER =
      JsonMapper.builder(createFactory())
          .addModule(createMapTypeModule())
          .accessorNaming(new RecordComponentNaming())
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE, EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .disable(EnumFeature.WRITE_ENUMS_USING_TO_STRING, EnumFeature.READ_ENUMS_USING_TO_STRING)
          .enable(
              DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY,
              DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
              DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .enable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
          .build();

  private Json() {}

  /// Converts `value` to a tree.
  public static JsonNode toTree(@Nullable Object value) {
    return MAPPER.valueToTree(value);
  }

  /// Converts a record to an object node, to which more keys can be added.
  public static ObjectNode toObjectNode(Record value) {
    return MAPPER.valueToTree(value);
  }

  /// Parses JSON text.
  ///
  /// @throws tools.jackson.core.JacksonException if `text` is not one JSON value
  public static JsonNode parse(String text) {
    return MAPPER.readTree(text);
  }

  /// Formats `value` as indented JSON text.
  public static String formatIndented(Object value) {
    return toTree(value).toPrettyString();
  }

  /// Returns the JSON key and the type of each component of `recordType`, in declaration order.
  public static Map<String, JavaType> getPropertyTypes(Class<?> recordType) {
    var config = MAPPER.serializationConfig();
    var introspector = config.classIntrospectorInstance().forOperation(config);
    JavaType type = MAPPER.constructType(recordType);
    var description =
        introspector.introspectForSerialization(
            type, introspector.introspectClassAnnotations(type));
    var propertyTypes = new LinkedHashMap<String, JavaType>();
    for (BeanPropertyDefinition property : description.findProperties()) {
      propertyTypes.put(property.getName(), property.getPrimaryType());
    }
    return propertyTypes;
  }

  /// A scenario and a budget are objects with the keys of their TOML tables.
  private static SimpleModule createMapTypeModule() {
    var module = new SimpleModule();
    addMapType(
        module, ScenarioSpec.class, ScenarioSpec::toMap, Object.class, ScenarioSpec::fromMap);
    // The records of format version 1 have no `measurements`.
    module.addDeserializer(
        PlantUsage.class,
        new ValueDeserializer<PlantUsage>() {
          @Override
          public PlantUsage deserialize(JsonParser parser, DeserializationContext context) {
            JsonNode usage = context.readTree(parser);
            return new PlantUsage(
                usage.required("episodes").longValue(),
                usage.required("samples").longValue(),
                usage.required("seconds").doubleValue(),
                usage.has("measurements") ? usage.get("measurements").longValue() : 0);
          }
        });
    addMapType(module, Budget.class, Budget::toMap, Number.class, Budget::fromMap);
    return module;
  }

  private static <T, V> void addMapType(
      SimpleModule module,
      Class<T> type,
      Function<T, Map<String, V>> toMap,
      Class<V> valueType,
      Function<Map<String, V>, T> fromMap) {
    module.addSerializer(
        type,
        new ValueSerializer<T>() {
          @Override
          public void serialize(T value, JsonGenerator generator, SerializationContext context) {
            context.writeValue(generator, toMap.apply(value));
          }
        });
    module.addDeserializer(
        type,
        new ValueDeserializer<T>() {
          @Override
          public T deserialize(JsonParser parser, DeserializationContext context) {
            JavaType mapType =
                context
                    .getTypeFactory()
                    .constructMapType(LinkedHashMap.class, String.class, valueType);
            return fromMap.apply(context.readValue(parser, mapType));
          }
        });
  }

  /// Strings have no length limit, because a model file passes between processes as one string.
  private static JsonFactory createFactory() {
    var constraints = StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build();
    return JsonFactory.builder().streamReadConstraints(constraints).build();
  }

  /// Makes only component accessors properties of a record. By default, any `getX()` or `isX()`
  /// method adds a key, which would change checksums and trial keys.
  private static final class RecordComponentNaming extends DefaultAccessorNamingStrategy.Provider {
    private static final long serialVersionUID = 1L;

    @Override
    public AccessorNamingStrategy forRecord(MapperConfig<?> config, AnnotatedClass recordClass) {
      List<String> componentNames =
          Arrays.stream(recordClass.getRawType().getRecordComponents())
              .map(RecordComponent::getName)
              .toList();
      return new AccessorNamingStrategy.Base() {
        @Override
        public @Nullable String findNameForRegularGetter(AnnotatedMethod method, String name) {
          return componentNames.contains(name) ? name : null;
        }
      };
    }
  }
}
