; The dimensions up to the highest that the kernel asks about are guarded.

declare i64 @cl.get_global_id(i32)

define void @kernel() {
  %row = call i64 @cl.get_global_id(i32 1)
  ret void
}

; CHECK: call i64 @arg.globalSizeX()
; CHECK: call i64 @arg.globalSizeY()
; CHECK-NOT: globalSizeZ
; CHECK: ret void
; CHECK: %row = call
