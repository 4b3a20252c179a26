# The front door. premake5.lua describes the build; this generates sources and runs things.
config ?= release
PREMAKE ?= $(if $(shell command -v premake5),premake5,premake4)
BUILD ?= build/linux
FONT ?= /usr/share/fonts/truetype/jetbrains-mono/JetBrainsMono-Regular.ttf
JOBS ?= $(shell nproc)
SHADERS := $(sort $(wildcard shaders/*.vert shaders/*.frag))
GENERATED := build/gen/glad/src/gl.c build/gen/engine_embedded.c

# Either would reach into the generated makefiles and break them.
unexport ARCH CFLAGS

.PHONY: all
all: $(GENERATED)
	@scripts/configure.sh "$(BUILD)" "$(PREMAKE)" "$(CC)" $(OPTIONS)
	@$(MAKE) --no-print-directory -j$(JOBS) -C $(BUILD) config=$(config) CC="$(CC)" $(TARGETS)

build/gen/glad/src/gl.c:
	glad --quiet --reproducible --api gl:core=3.3 --extensions '' --out-path build/gen/glad c

build/gen/engine_embedded.c: $(SHADERS) $(wildcard shaders) $(FONT) scripts/embed.sh
	@mkdir -p $(@D)
	@scripts/embed.sh embedded_font=$(FONT) \
	    $(foreach s,$(SHADERS),embedded_$(subst .,_,$(notdir $s))=$s) >$@.tmp
	@mv $@.tmp $@
