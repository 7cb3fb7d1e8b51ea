; Without a handler, the library's throw is a fault from which the host builds the exception.

declare void @_ZSt16__throw_bad_castv()
declare i1 @support.catches(ptr, ptr)

define void @kernel() {
  call void @_ZSt16__throw_bad_castv()
  unreachable
}

; CHECK: call void @rhizome.fault(i32 0,
; CHECK: reason 0: std::bad_cast
