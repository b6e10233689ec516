import java.lang.reflect.Field;
import java.util.function.Function;

/**
 * Prints the type of each built-in node setting of the engine on the class path. The type is
 * whatever the setting's own parser makes of some sample values. Also prints whether it is dynamic.
 */
public class SettingTypes {
    public static void main(String[] arguments) throws Exception {
        String root = "org." + arguments[0] + ".common.";
        try {
            Class.forName(root + "logging.LogConfigurator").getMethod("configureESLogging").invoke(null);
        } catch (NoSuchMethodException absent) {
            // Only some releases need their logging set up before a setting can be loaded.
        }
        Class<?> setting = Class.forName(root + "settings.Setting");
        Field parser = setting.getDeclaredField("parser");
        parser.setAccessible(true);
        Object all = Class.forName(root + "settings.ClusterSettings").getField("BUILT_IN_CLUSTER_SETTINGS").get(null);
        for (Object each : (Iterable<?>) all) {
            String key = (String) setting.getMethod("getKey").invoke(each);
            if (!key.endsWith(".") && !key.contains("*")) {
                @SuppressWarnings("unchecked")
                Function<String, Object> parse = (Function<String, Object>) parser.get(each);
                System.out.println("setting " + key + " " + typeOf(parse));
                boolean dynamic = (Boolean) setting.getMethod("isDynamic").invoke(each);
                System.out.println("kind " + key + (dynamic ? " dynamic" : " static"));
            }
        }
    }

    static String typeOf(Function<String, Object> parse) {
        if (parsed(parse, "word") != null) {
            return "other";
        }
        boolean percent = parsed(parse, "50%") != null;
        for (String sample : new String[] {"true", "30s", "1h", "512mb", "1mb", "1", "2", "100", "10000"}) {
            Object value = parsed(parse, sample);
            switch (value == null ? "" : value.getClass().getSimpleName()) {
                case "Boolean": return parsed(parse, "yes") == null && parsed(parse, "TRUE") == null ? "boolean" : "other";
                case "TimeValue": return parsed(parse, "30") == null ? "time" : "other";
                case "ByteSizeValue": return parsed(parse, "4096") != null ? "other" : percent ? "memory" : "bytes";
                case "Integer": case "Long": return sample.matches("\\d+") && !percent ? "integer" : "other";
                case "Double": case "Float": case "Processors": return sample.matches("\\d+") && !percent ? "number" : "other";
                default:
            }
        }
        return "other";
    }

    static Object parsed(Function<String, Object> parse, String sample) {
        try {
            return parse.apply(sample);
        } catch (RuntimeException refused) {
            return null;
        }
    }
}
