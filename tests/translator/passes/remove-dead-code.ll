; An unused value of a type that OpenCL lacks goes.

define void @kernel(float %x) {
  %unused = fpext float %x to fp128
  ret void
}

; CHECK: define void @kernel
; CHECK-NEXT: ret void
