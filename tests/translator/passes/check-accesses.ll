; A local is checked against its size, and a write against the map. A read has a quick test first, which for a shared
; variable that nobody writes between these barriers needs no map.

@tile = internal global [8 x i32] undef #0
declare void @cl.barrier(i32)
declare void @support.sanitizer.failInLocal(i64, i64, i32, i32, i32)
declare { i64, i64 } @support.sanitizer.readOnlyExtent(i64)
declare void @support.sanitizer.checkAccess(i64, i64, i64, i32, i64, i32)

define void @kernel(ptr %values, i64 %index) {
  %local = alloca [4 x i32]
  %inLocal = getelementptr inbounds i32, ptr %local, i64 %index
  store i32 1, ptr %inLocal
  %value = load i32, ptr %values
  %inTile = getelementptr inbounds i32, ptr @tile, i64 %index
  store i32 %value, ptr %inTile
  call void @cl.barrier(i32 3)
  %shared = load i32, ptr %inTile
  ret void
}

attributes #0 = { "rhizome-shared" }

; CHECK: %inLocal = getelementptr i32
; CHECK: call void @sanitizer.failInLocal(i64 %{{[0-9]+}}, i64 16,
; CHECK: store i32 1
; CHECK: @sanitizer.readOnlyExtent(
; CHECK: call void @sanitizer.checkAccess({{.*}} i64 4, i32 48,
; CHECK: %value = load
; CHECK: call void @sanitizer.checkAccess({{.*}} i64 4, i32 49,
; CHECK-NEXT: store i32 %value
; CHECK-NOT: @sanitizer.readOnlyExtent(
; CHECK: br i1
; CHECK: %shared = load
