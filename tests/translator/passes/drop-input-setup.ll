; `std::cin.tie(nullptr)` goes, and a read stays for a later pass to refuse.

@_ZSt3cin = external global [280 x i8]

declare ptr @_ZNSt9basic_iosIcSt11char_traitsIcEE3tieEPSo(ptr, ptr)
declare i32 @_ZNSi3getEv(ptr)

define i32 @kernel() {
  %vtable = load ptr, ptr @_ZSt3cin
  %slot = getelementptr i8, ptr %vtable, i64 -24
  %offset = load i64, ptr %slot
  %base = getelementptr i8, ptr @_ZSt3cin, i64 %offset
  %old = call ptr @_ZNSt9basic_iosIcSt11char_traitsIcEE3tieEPSo(ptr %base, ptr null)
  %next = call i32 @_ZNSi3getEv(ptr @_ZSt3cin)
  ret i32 %next
}

; CHECK: define i32 @kernel()
; CHECK-NEXT: call i32 @_ZNSi3getEv(ptr @_ZSt3cin)
