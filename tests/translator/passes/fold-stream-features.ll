; The kernel ties a stream but redirects none. It makes no stream, so any that it has is the console.

declare i1 @rhizome.uses.ties()
declare i1 @rhizome.uses.redirection()
declare i1 @rhizome.uses.console()
declare void @rhizome.notes.ties()

define void @kernel(ptr %out) "rhizome-kernel" {
  call void @rhizome.notes.ties()
  %ties = call i1 @rhizome.uses.ties()
  store volatile i1 %ties, ptr %out
  %redirects = call i1 @rhizome.uses.redirection()
  store volatile i1 %redirects, ptr %out
  %console = call i1 @rhizome.uses.console()
  store volatile i1 %console, ptr %out
  ret void
}

; CHECK: define void @kernel(
; CHECK-NEXT: store volatile i1 true
; CHECK-NEXT: store volatile i1 false
; CHECK-NEXT: store volatile i1 true
