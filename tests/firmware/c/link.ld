INCLUDE memory.x
ENTRY(reset)

stack_top = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS
{
    .text : { LONG(stack_top) KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
    .data : ALIGN(4) { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
    .bss : { *(.bss*) . = ALIGN(4); bss_end = .; } > RAM
    /DISCARD/ : { *(.ARM.exidx*) }
}

data_load = LOADADDR(.data);
