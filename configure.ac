AC_PREREQ([2.69])
AC_INIT([lbsh], [0.3.0])
AC_CONFIG_SRCDIR([src/terminal/main.c])
AC_CONFIG_AUX_DIR([.build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

lbsh_default_cflags=${CFLAGS+no}
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB

# LBSH_TRY_FLAG(FLAG): adds it to LBSH_CFLAGS if programs link with it.
AC_DEFUN([LBSH_TRY_FLAG], [
  AC_MSG_CHECKING([whether $CC takes $1])
  lbsh_saved_cflags=$CFLAGS
  CFLAGS="$CFLAGS -Werror $1"
  AC_LINK_IFELSE([AC_LANG_SOURCE([int main(void) { return 0; }])],
                 [AC_MSG_RESULT([yes]); LBSH_CFLAGS="$LBSH_CFLAGS $1"],
                 [AC_MSG_RESULT([no])])
  CFLAGS=$lbsh_saved_cflags])

# Fused multiply-adds would make the random draws differ from machine to machine.
LBSH_TRY_FLAG([-ffp-contract=off])
# A request passes through many small modules; link-time optimisation lets them stay small.
AS_IF([test "$lbsh_default_cflags" != no], [LBSH_TRY_FLAG([-flto=auto])])
AC_SUBST([LBSH_CFLAGS])

# LBSH_NEED(HEADER, FUNCTION, LIBRARY, PACKAGE, [OTHER-LIBRARIES])
AC_DEFUN([LBSH_NEED], [
  AC_CHECK_HEADER([$1], [], [AC_MSG_ERROR([$1 is missing; install $4])],
                  [[#include <stdio.h>
                    #define PCRE2_CODE_UNIT_WIDTH 8]])
  m4_ifval([$2], [AC_SEARCH_LIBS([$2], [$3], [],
                                 [AC_MSG_ERROR([lib$3 with $2 is missing; install $4])], [$5])])])

AC_SEARCH_LIBS([log], [m])
AC_SEARCH_LIBS([pthread_create], [pthread])
LBSH_NEED([xxhash.h], [], [], [xxHash (libxxhash-dev)])
# Earlier versions have XXH3 too, but with other values: modulo would send its keys elsewhere.
AC_MSG_CHECKING([whether xxHash is 0.8.0 or later])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <xxhash.h>
                                    int recent[XXH_VERSION_NUMBER >= 800 ? 1 : -1];]])],
                  [AC_MSG_RESULT([yes])],
                  [AC_MSG_RESULT([no])
                   AC_MSG_ERROR([xxHash is too old; install 0.8.0 or later (libxxhash-dev)])])
LBSH_NEED([zlib.h], [crc32_z], [z], [zlib (zlib1g-dev)])
LBSH_NEED([csv.h], [csv_parse], [csv], [libcsv (libcsv-dev)])
LBSH_NEED([json-c/json.h], [json_tokener_get_parse_end], [json-c],
          [json-c 0.14 or later (libjson-c-dev)])
LBSH_NEED([pcre2.h], [pcre2_compile_8], [pcre2-8], [PCRE2 (libpcre2-dev)])
# It is part of the C library, except on macOS.
AC_SEARCH_LIBS([iconv_open], [iconv])
# Debian keeps each Lua under its version; others have one, which may be another version.
AC_CHECK_HEADERS([lua5.4/lua.h], [lbsh_lua_header=lua5.4/lua.h],
                 [LBSH_NEED([lua.h], [], [], [Lua 5.4 (liblua5.4-dev)])
                  lbsh_lua_header=lua.h])
AC_MSG_CHECKING([whether Lua is 5.4])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <$lbsh_lua_header>
                                    int same[LUA_VERSION_NUM == 504 ? 1 : -1];]])],
                  [AC_MSG_RESULT([yes])],
                  [AC_MSG_RESULT([no])
                   AC_MSG_ERROR([lua.h is of another version; install Lua 5.4 (liblua5.4-dev)])])
AC_SEARCH_LIBS([lua_newuserdatauv], [lua5.4 lua-5.4 lua], [],
               [AC_MSG_ERROR([the library of Lua 5.4 is missing; install it (liblua5.4-dev)])])
AC_SEARCH_LIBS([cblas_dgemm], [gslcblas])
LBSH_NEED([gsl/gsl_rng.h], [gsl_rng_set], [gsl], [GSL (libgsl-dev)])
AC_DEFINE([HAVE_INLINE], [1], [GSL then gives its small functions inline.])
# Only the terminal's front end links these. libedit poses as readline, and lacks this function.
lbsh_library_libs=$LIBS
LBSH_NEED([readline/readline.h], [rl_callback_sigcleanup], [readline],
          [GNU readline 7 or later (libreadline-dev)])
LBSH_NEED([curses.h], [wget_wch], [ncursesw ncurses], [ncursesw (libncurses-dev)])
AC_SEARCH_LIBS([keypad], [tinfow tinfo])
AC_SUBST([TERMINAL_LIBS], [${LIBS%"$lbsh_library_libs"}])
LIBS=$lbsh_library_libs

# Only `make check` needs these.
AC_CHECK_LIB([cunit], [CU_initialize_registry], [CUNIT_LIBS=-lcunit])
AC_SUBST([CUNIT_LIBS])
AC_PATH_PROG([PYTHON], [python3], [python3])
AM_CONDITIONAL([HAVE_CUNIT], [test -n "$CUNIT_LIBS"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
