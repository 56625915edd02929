# One non-recursive build. Each folder lists its own files in module.am, by adding to:
#   sources   C files and headers of the library that the program and the tests link
#   protos    .proto files for protobuf-c
#   tables    .sql files that define tables and views of the database
#   tests     Criterion test files

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -Isrc $(SQLITE_CFLAGS) $(DEPS_CFLAGS)
AM_CFLAGS = $(TM_CFLAGS)
ARFLAGS = cr
LDADD = libtracemill.a $(SQLITE_LIBS) $(DEPS_LIBS) -lm

sources =
protos =
tables =
tests =
noinst_PROGRAMS =
generated = $(protos:.proto=.pb-c.c) $(protos:.proto=.pb-c.h)
BUILT_SOURCES = $(generated)
CLEANFILES = $(generated)
EXTRA_DIST = LICENSE README.md bench/run.sh debian docs quickstart scripts $(protos) $(tables)

dist_doc_DATA = NOTICE
dist_man_MANS = man/tracemill.1
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = completion/tracemill

bin_PROGRAMS = tracemill
tracemill_SOURCES = src/cli/main.c src/cli/commands.def

noinst_LIBRARIES = libtracemill.a
libtracemill_a_SOURCES = $(sources)
nodist_libtracemill_a_SOURCES = $(protos:.proto=.pb-c.c)

%.pb-c.c %.pb-c.h: %.proto
	$(AM_V_GEN)$(MKDIR_P) src && $(PROTOC_C) --proto_path=$(srcdir)/src --c_out=src $(srcdir)/$*.proto

include src/base/module.am
include src/process/module.am
include src/sql/module.am
include src/sql/frame/module.am
include src/sql/tables/module.am
include src/sql/operators/module.am
include src/sql/functions/module.am
include src/sql/stdlib/module.am
include src/sql/stdlib/android/module.am
include src/sql/language/module.am
include src/wire/module.am
include src/storage/module.am
include src/tokenizer/module.am
include src/unpack/module.am
include src/sorter/module.am
include src/model/module.am
include src/parser/module.am
include src/parser/perfetto/module.am
include src/parser/proto/module.am
include src/parser/stacks/module.am
include src/parser/ftrace/module.am
include src/parser/kernel/module.am
include src/parser/track_event/module.am
include src/parser/system/module.am
include src/parser/android/module.am
include src/parser/graphics/module.am
include src/parser/winscope/module.am
include src/parser/profiles/module.am
include src/parser/text/module.am
include src/parser/fuchsia/module.am
include src/parser/pprof/module.am
include src/parser/collapsed/module.am
include src/parser/gecko/module.am
include src/parser/cpuprofile/module.am
include src/parser/logcat/module.am
include src/parser/perf/module.am
include src/parser/perf_script/module.am
include src/parser/simpleperf/module.am
include src/parser/hprof/module.am
include src/parser/art_method/module.am
include src/pipeline/module.am
include src/parquet/module.am
include src/query/module.am
include src/shell/module.am
include src/catalog/module.am
include src/archive/module.am
include src/amend/module.am
include src/batch/module.am
include src/export/module.am
include src/profile/module.am
include src/lab/module.am
include src/cli/module.am
include tests/module.am
