# Builds build/lbsh.html; `./bootstrap web` runs it from the top. It needs no configure.
out = build/web
page = build/lbsh.html

# Debian keeps the modules that Emscripten needs here.
export NODE_PATH = /usr/share/nodejs

# What needs a library that Emscripten lacks, or threads. src/web/without has what stands in.
left_out = src/terminal/% src/base/regex.c src/input/gzip.c src/core/lua/% \
	src/base/parallel.c src/input/read_ahead.c src/import/log/% src/import/fit/% \
	src/shell/commands/import/log_intake.c src/shell/commands/import/rates_intake.c
kept = $(addprefix src/import/log/,formats.c headings.c kinds.c objects.c)
sources = $(filter-out $(left_out),$(sort $(shell find src -name '*.c'))) $(kept)
objects = $(sources:%.c=$(out)/%.o) $(out)/embedded.o

version = $(shell sed -n 's/^AC_INIT(.lbsh., .\(.*\).)$$/\1/p' configure.ac)
embedded = $(shell sed -n '/^embedded = /,/[^\\]$$/{/=/d;s/\\//;p;}' Makefile.am)
exports = $(shell grep -o '[*]web_[a-z_]*' src/web/exports.h | tr '*\n' '_,')

# Fused multiply-adds would change the random draws.
compile = emcc -std=c11 -O2 -ffp-contract=off -Wall -Wextra -Wshorten-64-to-32 -Werror \
	-Isrc -I$(out) -include $(out)/config.h -MMD -MP -c

$(page): $(out)/wasm.js $(wildcard src/web/*.ts src/web/*.py) $(shell find src/web/page man/examples)
	python3 -B src/web/bundle.py $< $@

# Running out of memory ends the worker, and the engine starts another from the last snapshot.
$(out)/wasm.js: $(objects) src/web/imports.js src/web/build.mk
	emcc -O2 $(objects) -o $@ --no-entry --js-library src/web/imports.js \
		-sSINGLE_FILE -sMODULARIZE -sEXPORT_NAME=loadWasm -sENVIRONMENT=worker \
		-sERROR_ON_UNDEFINED_SYMBOLS -sDYNAMIC_EXECUTION=0 \
		-sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=1GB -sABORTING_MALLOC \
		-sEXPORTED_FUNCTIONS=$(exports)_malloc,_free,_sbrk -sEXPORTED_RUNTIME_METHODS=FS

$(out)/%.o: %.c $(out)/config.h $(out)/xxhash.h
	@mkdir -p $(@D)
	$(compile) $< -o $@

$(out)/embedded.o: $(out)/embedded.c $(out)/config.h
	$(compile) $< -o $@

$(out)/embedded.c: src/teach/embed.sh $(embedded:%=src/teach/%)
	@mkdir -p $(@D)
	sh $< src/teach $(embedded) >$@

$(out)/config.h: configure.ac
	@mkdir -p $(@D)
	printf '#define _GNU_SOURCE 1\n#define PACKAGE_VERSION "%s"\n' $(version) >$@

# Alone, as the rest of that folder is for another machine.
$(out)/xxhash.h: /usr/include/xxhash.h
	@mkdir -p $(@D)
	cp $< $@

.DELETE_ON_ERROR:
-include $(objects:.o=.d)
