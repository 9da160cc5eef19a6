# From the bottom up: a module uses only those before it.
bf_module(base USES PkgConfig::jansson PkgConfig::libsystemd PkgConfig::libutf8proc PkgConfig::libzstd
                    PkgConfig::zlib Threads::Threads m)
bf_module(manifest USES bf_base PkgConfig::libcrypto)
bf_module(adapter USES bf_manifest)
bf_module(config USES bf_base PkgConfig::libcurl PkgConfig::libpq)
bf_module(lifecycle USES bf_adapter)
bf_module(fetch USES bf_base PkgConfig::libcurl PkgConfig::libuv)
bf_module(db USES bf_manifest PkgConfig::libpq EMBED db/*.sql ../schema/*.sql)
bf_module(store USES bf_db bf_lifecycle EMBED store/sql/*.sql)
bf_module(engine USES bf_config bf_fetch bf_store)
bf_module(query USES bf_db EMBED query/sql/*.sql)
bf_module(web USES bf_engine bf_query PkgConfig::libmicrohttpd EMBED web/assets/*)
bf_module(cli USES bf_web)
