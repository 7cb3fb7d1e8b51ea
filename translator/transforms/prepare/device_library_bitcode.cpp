// Embeds the device library's bitcode. It has a file of its own, so that a change in stdlib-cl recompiles nothing else.
asm(".pushsection .rodata\n"
    ".balign 8\n"
    ".globl rhizomeStdlibBegin, rhizomeStdlibEnd\n"
    "rhizomeStdlibBegin: .incbin \"" RHIZOME_STDLIB_BITCODE
    "\"\n"
    "rhizomeStdlibEnd:\n"
    ".popsection");
