; The library defines what the program only declares.

declare i64 @_ZN7rhizome8globalIdEj(i32)

define i64 @kernel() {
  %id = call i64 @_ZN7rhizome8globalIdEj(i32 0)
  ret i64 %id
}

; CHECK: define {{.*}} @_ZN7rhizome8globalIdEj(
; CHECK: call {{.*}} @cl.get_global_id(
