; A field's position is a named constant.

declare ptr @arg.self()

define void @Reset() {
  %self = call ptr @arg.self()
  %field = getelementptr inbounds i8, ptr %self, i64 12
  store float 1.0, ptr %field, !rhizome.offsets !0
  ret void
}
!0 = !{!"Body_mass", i64 12}

; CHECK: Body_mass = 3,
; CHECK: kernel void Reset(global uchar* heap, ulong self) {
; CHECK-NEXT: at(Float, self)[Body_mass] = 1.0f;
