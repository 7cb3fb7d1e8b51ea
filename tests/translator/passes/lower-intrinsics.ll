; Each becomes an OpenCL built-in.

define float @kernel(float %x, i32 %n) {
  %least = call i32 @llvm.smin.i32(i32 %n, i32 9)
  %power = call float @llvm.powi.f32.i32(float %x, i32 %least)
  ret float %power
}

; CHECK: %least = call i32 @cl.min.signed
; CHECK-NEXT: %power = call float @cl.pown
