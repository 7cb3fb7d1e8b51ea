; A throw sets a variable, and the caller tests it.

declare void @rhizome.unwind(ptr)
declare i32 @__gxx_personality_v0()

define void @thrower(ptr %exception) {
  call void @rhizome.unwind(ptr %exception)
  unreachable
}

define void @kernel(ptr %exception) personality ptr @__gxx_personality_v0 {
  invoke void @thrower(ptr %exception) to label %done unwind label %handler
done:
  ret void
handler:
  %caught = landingpad {ptr, i32} catch ptr null
  ret void
}

; CHECK: store ptr %exception, ptr @thrown
; CHECK: call void @thrower(
; CHECK-NEXT: load ptr, ptr @thrown
; CHECK: br i1 {{.*}}, label %handler, label %done
; CHECK-NOT: landingpad
