package dev.shardwarden.test;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import org.apache.logging.log4j.LogManager;
import org.opensearch.Version;
import org.opensearch.client.Client;
import org.opensearch.cluster.ClusterState;
import org.opensearch.cluster.service.ClusterService;
import org.opensearch.common.inject.Inject;
import org.opensearch.common.inject.Module;
import org.opensearch.common.settings.Setting;
import org.opensearch.common.settings.Settings;
import org.opensearch.common.unit.TimeValue;
import org.opensearch.plugins.Plugin;
import org.opensearch.threadpool.ThreadPool;

/** Does unasked what the plugins in the vendor's image do, under their names. */
public class HousekeepingPlugin extends Plugin {
    private static final String INDEX = ".plugins-ml-config";
    private static final Setting<Integer> MIGRATION = Setting.intSetting(
        "plugins.index_state_management.template_migration.control", 0, -2,
        Setting.Property.NodeScope, Setting.Property.Dynamic);
    private static final boolean HAS_MIGRATION = Version.CURRENT.major < 3;

    public HousekeepingPlugin(Settings settings, Path config) {
        if (!Files.isReadable(config.resolve("housekeeping/housekeeping.yml"))) {
            throw new IllegalStateException("the plugin's folder in config/ is missing");
        }
    }

    @Override
    public List<Setting<?>> getSettings() {
        return HAS_MIGRATION ? List.of(MIGRATION) : List.of();
    }

    @Override
    public Collection<Module> createGuiceModules() {
        return List.of(binder -> binder.bind(Chores.class).asEagerSingleton());
    }

    /** The elected master does these after each election, and tries again until they are done. */
    public static class Chores {
        private final Client client;
        private final ClusterService cluster;
        private final ThreadPool threads;

        @Inject
        public Chores(Client client, ClusterService cluster, ThreadPool threads) {
            this.client = client;
            this.cluster = cluster;
            this.threads = threads;
            cluster.addListener(event -> {
                if (elected(event.state()) && !elected(event.previousState())) {
                    runSoon();
                }
            });
        }

        private static boolean elected(ClusterState state) {
            return state.nodes().isLocalNodeElectedMaster();
        }

        // The vendor's plugin waits a minute, which most tests would outrun.
        private void runSoon() {
            threads.schedule(this::run, TimeValue.timeValueSeconds(5), ThreadPool.Names.GENERIC);
        }

        private void run() {
            if (!elected(cluster.state())) {
                return;
            }
            try {
                if (HAS_MIGRATION) {
                    client.admin().cluster().prepareUpdateSettings()
                        .setPersistentSettings(Settings.builder().put(MIGRATION.getKey(), -1)).get();
                }
                if (!cluster.state().metadata().hasIndex(INDEX)) {
                    client.admin().indices().prepareCreate(INDEX).setSettings(Settings.builder()
                        .put("index.auto_expand_replicas", "0-all").put("index.hidden", true)).get();
                }
            } catch (RuntimeException failure) {
                LogManager.getLogger(Chores.class).info("housekeeping has to wait: {}", failure.toString());
                runSoon();
            }
        }
    }
}
