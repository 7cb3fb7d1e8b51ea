; The error names the type as C++ does.
; ERROR: the type '__float128' has no counterpart in OpenCL

define fp128 @kernel(fp128 %x) {
  %twice = fadd fp128 %x, %x
  ret fp128 %twice
}
