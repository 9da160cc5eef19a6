# From the bottom up: a module uses only those above it in this list.
bf_module(base USES Iconv::Iconv PkgConfig::jansson PkgConfig::libutf8proc PkgConfig::libzstd
                    PkgConfig::zlib Threads::Threads m)
bf_module(manifest USES bf_base PkgConfig::libcrypto)
bf_module(adapter USES bf_manifest)
bf_module(config USES bf_adapter PkgConfig::libcurl PkgConfig::libpq)
bf_module(http USES bf_config PkgConfig::libmicrohttpd PkgConfig::libuv)
bf_module(rules USES bf_adapter)

bf_module(db/postgres USES bf_config bf_manifest EMBED *.sql ../../../schema/*.sql ../../../schema/migrations/*.sql)
bf_module(db/local USES bf_postgres)
bf_module(db/store USES bf_postgres bf_rules EMBED sql/*.sql)

# Reading comes first, so that it cannot use anything that writes.
bf_module(read/query USES bf_adapter bf_postgres EMBED sql/*.sql answers/*.txt)
bf_module(read/view USES bf_query)
bf_module(read/estimate USES bf_view)
bf_module(read/questions USES bf_estimate)
bf_module(read/reader USES bf_http bf_questions)

bf_module(serve/mcp USES bf_reader)
bf_module(serve/web USES bf_http bf_questions EMBED assets/*)
bf_module(serve/notify USES bf_http bf_store bf_view)

bf_module(collect/ingest USES bf_http bf_store)
bf_module(collect/poll USES bf_ingest)
bf_module(collect/check USES bf_ingest bf_notify EMBED *.sql)
bf_module(collect/daemon USES bf_notify bf_poll)

bf_module(exchange/snapshot USES bf_store)
bf_module(exchange/import USES bf_ingest bf_snapshot)
bf_module(exchange/backup USES bf_postgres)

bf_module(cli USES bf_backup bf_check bf_daemon bf_import bf_local bf_mcp bf_web)
