# The front door. premake5.lua describes the build; this installs what it needs, generates sources
# and runs things. `config` is debug, release, asan or tsan; TARGETS names projects to build.
config ?= release
PREMAKE ?= $(if $(shell command -v premake5),premake5,premake4)
PREFIX ?= /usr/local
BUILD ?= build/linux
DEBIAN_FONT := /usr/share/fonts/truetype/jetbrains-mono/JetBrainsMono-Regular.ttf
FONT ?= $(firstword $(wildcard $(DEBIAN_FONT) /usr/share/fonts/*/JetBrainsMono-Regular.?tf) $(DEBIAN_FONT))
JOBS ?= $(shell nproc)

BIN := $(BUILD)/bin/$(config)
SHADERS := $(sort $(wildcard shaders/*.vert shaders/*.frag shaders/*.hlsl))
GENERATED := build/gen/glad/src/gl.c build/gen/engine_embedded.c build/gen/font_embedded.c \
    build/gen/viewer_embedded.c build/gen/weft_colors.h
SPIRV := build/gen/engine_spirv.c
PRODUCTS := weft-game weft-shared weft-static weft-console weft-kit weft-compat weft-run weft
programs = $(sort $(basename $(notdir $(shell find $1 -name '$2_*.c' \
    -not -name '*_win32.c' -not -path '*/node_modules/*'))))
TESTS := $(call programs,tests,test)
BENCHMARKS := $(call programs,tests/bench,bench)
EXAMPLES := $(call programs,modules/profiler/examples,example)
SCRIPT_TESTS := $(sort $(filter-out tests/windows/%,$(wildcard tests/*/test_*.sh)))
TARGETS ?= $(PRODUCTS)
GENERATED += build/gen/kit_vulkan_spirv.h

# Either would reach into the generated makefiles and break them.
unexport ARCH CFLAGS
export FONT
export WEFT_BIN := $(BIN)
MAKEFLAGS += --no-print-directory

.PHONY: all run generate test test-slow test-windows test-gpu bench fuzz lint screenshots \
    bench-compare bench-explain docs soak install dist dist-linux dist-windows clean

all:
	@scripts/packages.sh build
	@$(MAKE) -s $(GENERATED) $(SPIRV)
	@scripts/configure.sh "$(BUILD)" "$(PREMAKE)" "$(CC)" $(OPTIONS)
	@$(MAKE) -j$(JOBS) -C $(BUILD) config=$(config) CC="$(CC)" AR="$(AR)" $(filter-out weft-run,$(TARGETS)) \
	    $(if $(filter weft-run,$(TARGETS)),$$(test ! -f $(BUILD)/weft-run.make || echo weft-run))

# For a build that premake5 describes to another tool, such as Visual Studio.
generate: $(GENERATED)

run:
	@scripts/packages.sh build run
	@$(MAKE) all TARGETS=weft-game
	@scripts/run-game.sh $(BIN)/weft-game $(ARGS)

test:
	@scripts/packages.sh build run test gpu
	@$(MAKE) all TARGETS="$(PRODUCTS) $(TESTS) $(EXAMPLES) $(BENCHMARKS) reference victim"
	@scripts/run-tests.sh $(addprefix $(BIN)/,$(TESTS)) $(SCRIPT_TESTS)

test-slow:
	@scripts/packages.sh build run test slow dist
	@scripts/test-slow.sh

# The drivers' tests again, each of which now skips unless it finds hardware.
test-gpu:
	@scripts/packages.sh build run gpu
	@$(MAKE) all TARGETS="weft weft-game test_thumbnails_linux $(filter test_driver_%,$(TESTS))"
	@scripts/test-gpu.sh $(addprefix $(BIN)/,$(filter test_driver_%,$(TESTS)))

test-windows:
	@scripts/test-windows.sh

bench:
	@scripts/packages.sh build run test bench
	@$(MAKE) all TARGETS="$(PRODUCTS) $(BENCHMARKS) shared_bench_zones timed-game"
	@scripts/bench.sh $(addprefix $(BIN)/,$(BENCHMARKS) shared/shared_bench_zones) \
	    tests/bench/bench_overhead.sh tests/bench/bench_run.sh tests/bench/bench_compat.sh tests/bench/bench_lua.sh \
	    tests/bench/bench_blackbox.sh tests/bench/bench_view.sh

bench-compare:
	@scripts/packages.sh build run test
	@$(MAKE) all TARGETS="weft weft-game slowed-game"
	@tests/bench/bench_compare.sh $(ARGS)

bench-explain:
	@scripts/packages.sh build test
	@$(MAKE) all TARGETS="weft scenarios"
	@tests/scenarios/judge.sh --record $(ARGS)

soak:
	@scripts/packages.sh build run test
	@$(MAKE) all TARGETS="weft soak-game"
	@tests/soak/soak.sh $(or $(ARGS),1800)

fuzz:
	@scripts/packages.sh build fuzz
	@scripts/fuzz.sh $(or $(ARGS),600)

lint:
	@scripts/packages.sh build gpu lint
	@$(MAKE) -s $(GENERATED)
	@scripts/lint.sh

docs:
	@$(MAKE) all TARGETS=reference
	@$(BIN)/reference >build/lua.md && mv build/lua.md docs/lua.md

screenshots:
	@scripts/packages.sh build run test
	@$(MAKE) all TARGETS="weft-game weft-run weft"
	@scripts/screenshots.sh

install: all
	@scripts/install.sh $(BIN) "$(PREFIX)"

dist: dist-linux dist-windows

dist-linux: all
	@scripts/packages.sh dist
	@scripts/dist.sh $(BIN) build/dist

dist-windows:
	@scripts/build-windows.sh weft weft-game weft-shared
	@scripts/dist-windows.sh build/windows/bin/$(config) build/dist

clean:
	rm -rf build

build/gen/glad/src/gl.c:
	@! glad --help 2>&1 | grep -q -e --generator || \
	    { echo "Weft needs glad 2, and $$(command -v glad) is glad 1. Run: pipx install glad2" >&2; exit 1; }
	glad --quiet --reproducible --api gl:core=3.3 --extensions '' --out-path build/gen/glad c

build/gen/engine_embedded.c: $(SHADERS) shaders scripts/embed.sh
	@mkdir -p $(@D)
	@scripts/embed.sh \
	    $(foreach s,$(SHADERS),embedded_$(subst .,_,$(notdir $s))=$s) >$@.tmp
	@mv $@.tmp $@

build/gen/font_embedded.c: $(FONT) scripts/embed.sh
	@mkdir -p $(@D)
	@scripts/embed.sh weft_built_in_font=$(FONT) >$@.tmp
	@mv $@.tmp $@

build/gen/weft_colors.h: scripts/color-names.sh
	@mkdir -p $(@D)
	@scripts/color-names.sh >$@.tmp
	@mv $@.tmp $@

$(SPIRV): $(SHADERS) shaders scripts/spirv.sh scripts/embed.sh
	@mkdir -p $(@D)
	@scripts/spirv.sh build/gen/spirv $(filter-out %.hlsl,$(SHADERS)) >$@.tmp
	@mv $@.tmp $@

build/gen/kit_vulkan_spirv.h: $(wildcard modules/profiler/kit/*.vert modules/profiler/kit/*.frag)
	@mkdir -p $(@D)
	@scripts/spirv-arrays.sh $^ >$@.tmp
	@mv $@.tmp $@

PAGE := modules/profiler/formats/html/page
build/gen/viewer_embedded.c: $(PAGE) $(wildcard $(PAGE)/*) scripts/bundle-page.sh scripts/embed.sh
	@mkdir -p $(@D)
	@scripts/bundle-page.sh >build/gen/viewer.html
	@scripts/embed.sh weft_viewer_page=build/gen/viewer.html >$@.tmp
	@mv $@.tmp $@
