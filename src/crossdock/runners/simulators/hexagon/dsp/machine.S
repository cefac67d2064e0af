// What C cannot say.

// QEMU counts each thread's packets in c20, a register that the assembler has no name for.
#define READ_COUNT(r) .word 0x6a14c000 | r
#define WRITE_COUNT(r) .word 0x6220c014 | (r << 16)

// A stub's frame: struct operands, then these.
#define SPARE_VECTOR 6
#define SAVED_PAIR 896
#define SAVED_LINK 904
#define SAVED_COUNT 908
#define FRAME 912

    .section .rodata
    .balign 4
    .globl pieces
pieces: // in the order of patcher.c's struct
    r29 = add(r29, #-FRAME) // enter
    memd(r29 + #SAVED_PAIR) = r1:0
    memw(r29 + #SAVED_LINK) = r31
    READ_COUNT(31)
    memw(r29 + #SAVED_COUNT) = r31
    vmemu(r29 + #0) = v0 // store_u
    vmemu(r29 + #1) = v0
    vmemu(r29 + #2) = v0 // store_v
    memw(r29 + #0) = r0 // store_s
    memw(r29 + #256) = r0 // store_t
    r0.l = #0 // low
    r1.l = #0
    r0.h = #0 // high
    r1.h = #0
    callr r1 // call
    v0 = vmemu(r29 + #4) // load_d
    v0 = vmemu(r29 + #5)
    vmemu(r29 + #SPARE_VECTOR) = v0 // to_predicate
    v0 = vmemu(r29 + #4)
    r0 = #-1
    q0 = vand(v0, r0)
    v0 = vmemu(r29 + #SPARE_VECTOR)
    r31 = memw(r29 + #SAVED_COUNT) // restore
    WRITE_COUNT(31)
    r31 = memw(r29 + #SAVED_LINK)
    r1:0 = memd(r29 + #SAVED_PAIR)
    r0 = memw(r29 + #512) // load_scalar_d
    r29 = add(r29, #FRAME) // leave
    .word 0x5800c000 // jump

// The stub's packets before it reads the count and after it writes it, which are taken off again.
#define UNSEEN_PACKETS 8

    .text
// Calls the model in r0 on the caller's frame, and keeps every register that C may change.
    .globl call_model
call_model:
    r1 = memw(r29 + #SAVED_COUNT)
    r1 = add(r1, #-UNSEEN_PACKETS)
    memw(r29 + #SAVED_COUNT) = r1
    r1 = r29
    allocframe(#88)
    memd(r29 + #0) = r3:2
    memd(r29 + #8) = r5:4
    memd(r29 + #16) = r7:6
    memd(r29 + #24) = r9:8
    memd(r29 + #32) = r11:10
    memd(r29 + #40) = r13:12
    memd(r29 + #48) = r15:14
    r3:2 = c1:0 // both hardware loops
    r5:4 = c3:2
    r6 = p3:0
    r7 = usr
    memd(r29 + #56) = r3:2
    memd(r29 + #64) = r5:4
    memd(r29 + #72) = r7:6
    memw(r29 + #80) = r28
    { r0 = r1; r1 = r0 }
    callr r1
    r3:2 = memd(r29 + #56)
    r5:4 = memd(r29 + #64)
    r7:6 = memd(r29 + #72)
    r28 = memw(r29 + #80)
    c1:0 = r3:2
    c3:2 = r5:4
    p3:0 = r6
    usr = r7
    r3:2 = memd(r29 + #0)
    r5:4 = memd(r29 + #8)
    r7:6 = memd(r29 + #16)
    r9:8 = memd(r29 + #24)
    r11:10 = memd(r29 + #32)
    r13:12 = memd(r29 + #40)
    r15:14 = memd(r29 + #48)
    dealloc_return

    .globl take_packet_count
take_packet_count:
    READ_COUNT(0)
    r1 = #0
    WRITE_COUNT(1)
    jumpr r31

    .globl system_call
system_call:
    r6 = memw(r29 + #0)
    trap0(#1)
    jumpr r31

// int start_thread(void *stack_top, void (*body)(void *), void *argument)
    .globl start_thread
start_thread:
    { r7 = r1; r8 = r2; r1 = r0 }
    r0 = ##0x50f00 // share everything
    r6 = #220
    trap0(#1)
    p0 = cmp.eq(r0, #0)
    if (!p0) jumpr r31
    r0 = r8
    jumpr r7

// void end_thread(int *running) uses no stack, which the joiner may free at once.
    .globl end_thread
end_thread:
    memw(r0 + #0) = #0
    { r1 = #129; r2 = #1; r6 = #98 }
    trap0(#1)
    r6 = #93
    trap0(#1)

// QEMU's own stack lies where the window will be. Ours has a guard below it.
    .globl _start
_start:
    r0 = ##0x17f00000
    r1 = ##0x40000
    { r2 = #3; r3 = #0x32; r4 = #-1; r5 = #0 }
    r6 = #222
    trap0(#1)
    r29 = ##0x17f40000
    call serve
