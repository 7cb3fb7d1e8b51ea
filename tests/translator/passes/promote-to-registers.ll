; A block of constant size that a loop fills becomes registers. One that may be freed twice stays, to be checked.

declare ptr @_ZN7rhizome6device15allocateForItemEmm(i64, i64)
declare void @_ZN7rhizome6device14releaseForItemEPv(ptr)

define i64 @kernel(i64 %seed, i1 %again) "rhizome-localized" {
entry:
  %block = call ptr @_ZN7rhizome6device15allocateForItemEmm(i64 32, i64 0)
  br label %fill
fill:
  %k = phi i64 [ 0, %entry ], [ %next, %fill ]
  %element = getelementptr inbounds i64, ptr %block, i64 %k
  %value = add i64 %seed, %k
  store i64 %value, ptr %element
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %fill, label %read
read:
  %last = getelementptr inbounds i64, ptr %block, i64 3
  %result = load i64, ptr %last
  call void @_ZN7rhizome6device14releaseForItemEPv(ptr %block)
  %other = call ptr @_ZN7rhizome6device15allocateForItemEmm(i64 8, i64 0)
  call void @_ZN7rhizome6device14releaseForItemEPv(ptr %other)
  br i1 %again, label %twice, label %end
twice:
  call void @_ZN7rhizome6device14releaseForItemEPv(ptr %other)
  br label %end
end:
  ret i64 %result
}

; CHECK-LABEL: @kernel
; CHECK-NOT: {{alloca |store|i64 32}}
; CHECK: allocateForItemEmm(i64 8
; CHECK-NOT: load
; CHECK: ret i64
