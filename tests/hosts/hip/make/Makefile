HIPCC ?= hipcc

app: main.o libscale.a libshift.a module.co
	$(HIPCC) -fgpu-rdc --hip-link libshift.a main.o -L. -lscale -o $@

lib%.a: %.o
	$(AR) rcs $@ $<

%.o: %.cpp
	$(HIPCC) -fgpu-rdc --offload-arch=gfx90a -Wall -Werror -MMD -c $< -o $@

module.co: module.cpp
	$(HIPCC) --genco --offload-arch=gfx90a $< -o $@
