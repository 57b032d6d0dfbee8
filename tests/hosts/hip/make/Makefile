HIPCC ?= hipcc

app: main.o scale.o module.co
	$(HIPCC) -fgpu-rdc --hip-link main.o scale.o -o $@

%.o: %.cpp
	$(HIPCC) -fgpu-rdc --offload-arch=gfx90a -Wall -Werror -MMD -c $< -o $@

module.co: module.cpp
	$(HIPCC) --genco --offload-arch=gfx90a $< -o $@
