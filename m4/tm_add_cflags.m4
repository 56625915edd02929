# TM_ADD_CFLAGS(FLAGS): append to TM_CFLAGS each flag that the compiler and linker accept.
AC_DEFUN([TM_ADD_CFLAGS], [
  for tm_flag in m4_normalize([$1]); do
    tm_saved_cflags=$CFLAGS
    CFLAGS="$CFLAGS -Werror $tm_flag"
    AC_MSG_CHECKING([whether $CC accepts $tm_flag])
    AC_LINK_IFELSE([AC_LANG_SOURCE([[int main(void) { return 0; }]])],
                   [AC_MSG_RESULT([yes]); TM_CFLAGS="$TM_CFLAGS $tm_flag"],
                   [AC_MSG_RESULT([no])])
    CFLAGS=$tm_saved_cflags
  done
  AC_SUBST([TM_CFLAGS])
])
