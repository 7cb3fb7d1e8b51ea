; Each block gets the scope 1 if it stays with its item, and otherwise 0. A release that may meet either gets 2.

declare ptr @allocated(i64, i8)
declare void @released(ptr, i8)

define void @kernel(ptr %out, i1 %which) "rhizome-localized" {
  %local = alloca ptr
  %stays = call ptr @_ZN7rhizome6device8allocateEm(i64 1, i8 0, i64 0, i8 0)
  store ptr %stays, ptr %local
  %old = atomicrmw add ptr %stays, i32 1 seq_cst

  %stored = call ptr @_ZN7rhizome6device8allocateEm(i64 2, i8 0, i64 0, i8 0)
  store ptr %stored, ptr %out
  %inner = call ptr @_ZN7rhizome6device8allocateEm(i64 3, i8 0, i64 0, i8 0)
  store ptr %inner, ptr %stored

  %asNumber = call ptr @_ZN7rhizome6device8allocateEm(i64 4, i8 0, i64 0, i8 0)
  %number = ptrtoint ptr %asNumber to i64
  %half = trunc i64 %number to i32
  store i32 %half, ptr %out

  %holder = alloca ptr
  %asBytes = call ptr @_ZN7rhizome6device8allocateEm(i64 5, i8 0, i64 0, i8 0)
  store ptr %asBytes, ptr %holder
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %holder, i64 8, i1 false)

  %again = load ptr, ptr %local
  call void @_ZN7rhizome6device7releaseEPv(ptr %again, i8 0, i64 0, i8 0)
  %either = select i1 %which, ptr %again, ptr %out
  call void @_ZN7rhizome6device7releaseEPv(ptr %either, i8 0, i64 0, i8 0)
  ret void
}

define internal ptr @_ZN7rhizome6device8allocateEm(i64 %size, i8 %form, i64 %alignment, i8 %scope) {
  %block = call ptr @allocated(i64 %size, i8 %scope)
  ret ptr %block
}

define internal void @_ZN7rhizome6device7releaseEPv(ptr %block, i8 %form, i64 %alignment, i8 %scope) {
  call void @released(ptr %block, i8 %scope)
  ret void
}

; CHECK: %local = alloca ptr, align 8, !rhizome.stays
; CHECK: @allocated(i64 1, i8 1)
; CHECK-NOT: atomicrmw
; CHECK: @allocated(i64 2, i8 0)
; CHECK: @allocated(i64 3, i8 0)
; CHECK: @allocated(i64 4, i8 0)
; CHECK: @allocated(i64 5, i8 0)
; CHECK: @released(ptr %again, i8 1)
; CHECK: @released(ptr %either, i8 2)
