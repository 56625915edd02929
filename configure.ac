AC_PREREQ([2.69])
AC_INIT([tracemill], [0.1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_SYS_LARGEFILE
PKG_PROG_PKG_CONFIG

AC_ARG_VAR([EMULATOR], [in a cross build, what runs the code generators, such as qemu-aarch64])
AS_IF([test "$cross_compiling" = yes && test -z "$EMULATOR"],
      [AC_MSG_ERROR([a cross build needs EMULATOR, to run its code generators])])

AC_PATH_PROG([PROTOC_C], [protoc-c])
AS_IF([test -z "$PROTOC_C"], [AC_MSG_ERROR([protoc-c is missing (Debian: protobuf-c-compiler)])])

PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.38])
PKG_CHECK_MODULES([DEPS], [libuv libprotobuf-c libzstd zlib liblzma liblz4 libarchive libxxhash yajl libpcre2-8
                           libedit libevent_core libevent_extra])
AC_SEARCH_LIBS([cplus_demangle], [iberty], [],
               [AC_MSG_ERROR([libiberty is missing (Debian: libiberty-dev)])])
AC_SEARCH_LIBS([BZ2_bzDecompress], [bz2], [], [AC_MSG_ERROR([libbz2 is missing (Debian: libbz2-dev)])])
AC_SEARCH_LIBS([__b64_ntop], [resolv])
PKG_CHECK_MODULES([CRITERION], [criterion], [have_criterion=yes], [have_criterion=no])
AM_CONDITIONAL([HAVE_CRITERION], [test "$have_criterion" = yes])

TM_ADD_CFLAGS([-std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
               -Wformat=2 -Wvla -Wundef -Wno-missing-field-initializers -fno-strict-aliasing
               -fwrapv])

# The merge is mostly small calls across files. Whoever sets CFLAGS decides this too.
AS_IF([test "$ac_test_CFLAGS" != y && test "$ac_test_CFLAGS" != set], [TM_ADD_CFLAGS([-flto=auto])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [TM_ADD_CFLAGS([-Werror])])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [TM_ADD_CFLAGS([-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer])])

AC_ARG_ENABLE([fuzzing], [AS_HELP_STRING([--enable-fuzzing], [instrument for libFuzzer (clang)])])
AS_IF([test "$enable_fuzzing" = yes], [TM_CFLAGS="$TM_CFLAGS -fsanitize=fuzzer-no-link"])

AC_ARG_ENABLE([hot-invariants],
              [AS_HELP_STRING([--enable-hot-invariants],
                              [also check invariants for each event (default with sanitizers)])],
              [], [enable_hot_invariants=$enable_sanitizers])
AS_IF([test "$enable_hot_invariants" = yes], [TM_CFLAGS="$TM_CFLAGS -DCHECK_HOT_INVARIANTS"])

AC_CONFIG_FILES([Makefile])
AC_CONFIG_HEADERS([config.h])
AC_OUTPUT
