HIPCC ?= hipcc

app: main.o libscale.a module.co
	$(HIPCC) -fgpu-rdc --hip-link main.o -L. -lscale -o $@

libscale.a: scale.o
	$(AR) rcs $@ $<

%.o: %.cpp
	$(HIPCC) -fgpu-rdc --offload-arch=gfx90a -Wall -Werror -MMD -c $< -o $@

module.co: module.cpp
	$(HIPCC) --genco --offload-arch=gfx90a $< -o $@
