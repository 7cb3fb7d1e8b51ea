; A small copy reads everything before it writes.

define void @kernel(ptr %to, ptr %from) {
  call void @llvm.memmove.p0.p0.i64(ptr align 8 %to, ptr align 8 %from, i64 12, i1 false)
  ret void
}

; CHECK: load i64, ptr %from
; CHECK: load i32
; CHECK: store i64 {{.*}}, ptr %to
; CHECK: store i32
; CHECK-NEXT: ret void
