# SPDX-License-Identifier: MIT
# The front door. Meson builds userspace, and Kbuild the modules.
BUILD ?= build/host
PREFIX ?= /usr/local
KDIR ?= /lib/modules/$(shell uname -r)/build
JOBS ?= $(shell nproc)

export PERFCNTR_BUILD := $(BUILD)
NEED = @.ci/install-packages
PYTEST = pytest-3 -q -n $(JOBS) --dist loadfile

.PHONY: all userspace module demo demo-vm test test-deep test-exhaustive lint bench install deb clean

all: userspace $(if $(wildcard $(KDIR)/Makefile),module)
ifeq ($(wildcard $(KDIR)/Makefile),)
	@echo "No kernel headers in $(KDIR), so the modules were not built."
endif

$(BUILD)/build.ninja:
	meson setup $(BUILD) $(if $(CI),-Dwerror=true)

userspace: $(BUILD)/build.ninja
	ninja -C $(BUILD)
	@ln -sf $(BUILD)/tools/cli/perfcntr-cli .

# A choice of tools, such as LLVM=-17, wins over the kernel's configuration.
CHOSEN_TOOLS = $(LLVM)$(findstring command,$(origin CC))
module:
	$(MAKE) -C $(KDIR) M=$(CURDIR) $(if $(CHOSEN_TOOLS),,$(shell sh kernel/toolchain.sh $(KDIR))) modules

# The demo has a build of its own, unoptimised and without the optional libraries.
DEMO ?= build/demo
DEMO_RUN = $(DEMO)/tools/cli/perfcntr-cli run --device sim:a740,clock=virtual

$(DEMO)/build.ninja:
	meson setup $(DEMO) --buildtype=plain -Dauto_features=disabled >/dev/null

demo: export LIBGL_ALWAYS_SOFTWARE = 1
demo:
	$(NEED) demo
	@echo "Building in $(DEMO)"
	@$(MAKE) -s $(DEMO)/build.ninja
	@ninja --quiet -C $(DEMO) tools/cli/perfcntr-cli tools/capture/libperfcntr-capture.so
	@$(CC) -o $(DEMO)/triangle docs/examples/triangle.c -lEGL -lGLESv2
	@echo
	$(DEMO_RUN) -- $(DEMO)/triangle
	@echo
	$(DEMO_RUN) --by frame --force -o $(DEMO)/report.html -- $(DEMO)/triangle
	@echo
	@echo "The program and its frames are real, and drawn on the CPU. The counts and times are"
	@echo "simulated: they are those of the simulator's own scene, whatever the program draws."
	@echo "Open the report in a browser: $(abspath $(DEMO))/report.html"

demo-vm:
	$(NEED) build guest
	tests/vm/run -- 'insmod perfcntr.ko && insmod perfcntr-sim.ko && perfcntr-cli --group SP'

test:
	$(NEED) build guest test
	@$(MAKE) -s userspace
	$(PYTEST) -m 'not deep'

test-deep:
	$(NEED) build guest test deep deb
	@$(MAKE) -s userspace
	$(PYTEST) -m 'deep and not exhaustive'

test-exhaustive:
	$(NEED) build guest test deep
	@$(MAKE) -s userspace
	$(PYTEST) -m exhaustive

lint:
	$(NEED) build guest test lint
	@$(MAKE) -s userspace
	.ci/lint

bench:
	$(NEED) build guest bench
	@$(MAKE) -s userspace
	@for bench in tests/bench/bench_*.py; do echo; python3 -B $$bench || exit; done

# A build of its own, because the prefix is compiled in.
install:
	meson setup build/install $(if $(wildcard build/install/build.ninja),--reconfigure) \
		--prefix=$(abspath $(PREFIX)) --libdir=lib -Dtests=disabled
	meson install -C build/install $(if $(DESTDIR),--destdir $(abspath $(DESTDIR)))

# In a copy, because dpkg-buildpackage writes beside the source.
deb:
	$(NEED) build deb
	rm -rf build/deb
	mkdir -p build/deb/perfcntr
	tar c --exclude-vcs --exclude=./build --exclude=./perfcntr-cli . | tar xC build/deb/perfcntr
	cd build/deb/perfcntr && env -u MAKEFLAGS dpkg-buildpackage --build=binary --no-sign

# Keeps the guests' kernels, which are slow to fetch.
clean:
	rm -rf $(filter-out build/vm-cache,$(wildcard build/*))
	rm -f perfcntr-cli *.ko *.mod *.mod.c *.o .*.cmd .*.o Module.symvers modules.order \
		registers/tables.c kernel/sim/rates.c
	find kernel registers \( -name '*.o' -o -name '.*.cmd' -o -name '.*.d' \) -delete
