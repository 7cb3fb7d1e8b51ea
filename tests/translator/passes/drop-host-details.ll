; Aliases, weak linkage and target attributes go. A variable from the host loses its known value.

@scale = internal global i32 3, !rhizome.type !0
@complete = alias void (), ptr @base

define void @kernel() {
  call void @complete()
  ret void
}

define linkonce_odr void @base() "target-cpu"="znver3" {
  ret void
}
!0 = !{!"i"}

; CHECK: @scale = {{.*}}externally_initialized global
; CHECK: call void @base()
; CHECK: define {{(dso_local )?}}void @base() {
; CHECK-NOT: znver3
