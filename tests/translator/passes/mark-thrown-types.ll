; Only the type that is thrown keeps its type key.

@_ZTIi = constant i8 0, !rhizome.type !0
@_ZTIc = constant i8 0, !rhizome.type !1
declare void @__cxa_throw(ptr, ptr, ptr)

define void @kernel() {
  call void @__cxa_throw(ptr null, ptr @_ZTIi, ptr null)
  unreachable
}
!0 = !{!"i"}
!1 = !{!"c"}

; CHECK: @_ZTIi = constant i8 0, !rhizome.type
; CHECK-NEXT: @_ZTIc = constant i8 0{{$}}
