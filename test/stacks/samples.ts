export const SAMPLES = {
  "V8, with a cause": {
    text: `/app/pay.js:9
    throw error;
    ^

Error [ERR_PAY]: Payment failed
    at async Cart.pay (/app/(shop)/pay.js:9:11)
    at Array.map (<anonymous>)
    at C:\\app\\node_modules\\express\\router.js:5:3
    at eval (eval at run (/app/vm.js:2:1), <anonymous>:1:1)
    at node:internal/main:28:49 {
  [cause]: TypeError: fetch failed
      at new Client (file:///app/client.mjs:3:7)
}`,
    expected: [
      "Error / Payment failed",
      "app | Cart.pay | /app/(shop)/pay.js | 9 | 11",
      "lib | Array.map",
      "lib | C:\\app\\node_modules\\express\\router.js | 5 | 3",
      "app | eval | /app/vm.js | 2 | 1",
      "lib | node:internal/main | 28 | 49",
      "TypeError / fetch failed",
      "app | new Client | file:///app/client.mjs | 3 | 7",
    ],
  },
  "Firefox and Safari": {
    text: `total@https://shop.test/cart.js:4:9
map@[native code]
async*pay@https://shop.test/node_modules/@acme/pay.js:7:1
@https://shop.test/main.js:1:2
global code@https://shop.test/main.js:9:1`,
    expected: [
      "- / -",
      "app | total | https://shop.test/cart.js | 4 | 9",
      "lib | map",
      "lib | pay | https://shop.test/node_modules/@acme/pay.js | 7 | 1",
      "app | https://shop.test/main.js | 1 | 2",
      "app | global code | https://shop.test/main.js | 9 | 1",
    ],
  },
  "JVM, with suppressed and shared frames": {
    text: `Exception in thread "main" java.lang.IllegalStateException: Checkout failed
\tat app//com.shop.Cart.pay(Cart.java:20) ~[shop.jar:1.0]
\tat java.base/java.lang.Thread.run(Thread.java:833)
\tSuppressed: java.io.IOException: close
\t\tat com.shop.Db.close(Db.java:9)
\tCaused by: java.io.EOFException
\t\t... 2 more
Caused by: java.lang.NullPointerException
\tat com.shop.Price.<init>(Unknown Source)
\t... 1 more`,
    expected: [
      "java.lang.IllegalStateException / Checkout failed",
      "app | com.shop.Cart | pay | Cart.java | 20",
      "lib | java.lang.Thread | run | Thread.java | 833",
      "java.lang.NullPointerException / -",
      "app | com.shop.Price | <init>",
      "lib | java.lang.Thread | run | Thread.java | 833",
    ],
  },
  "Android logcat": {
    text: `03-14 10:00:01.123  4211  4211 E AndroidRuntime: FATAL EXCEPTION: main
03-14 10:00:01.123  4211  4211 E AndroidRuntime: Process: com.shop, PID: 4211
03-14 10:00:01.123  4211  4211 E AndroidRuntime: kotlin.NotImplementedError: later
03-14 10:00:01.123  4211  4211 E AndroidRuntime: \tat com.shop.CartKt$pay$1.invokeSuspend(Cart.kt:8)
03-14 10:00:01.123  4211  4211 E AndroidRuntime: \tat a.b.c(SourceFile:2)
03-14 10:00:01.123  4211  4211 E AndroidRuntime: \tat android.os.Looper.loop(Native Method)`,
    expected: [
      "kotlin.NotImplementedError / later",
      "app | com.shop.CartKt$pay$1 | invokeSuspend | Cart.kt | 8",
      "app | a.b | c | 2",
      "lib | android.os.Looper | loop",
    ],
  },
  ".NET, with inner exceptions": {
    text: `Unhandled exception. Shop.PayException: Payment failed
 ---> System.Net.Http.HttpRequestException: Refused ---> System.Net.Sockets.SocketException (111): No route
   at System.Net.Sockets.Socket.Connect(EndPoint remote)
   --- End of inner exception stack trace ---
   at Shop.Gateway..ctor(String url) in /src/Gateway.cs:line 12
   --- End of inner exception stack trace ---
   at Shop.Cart.<PayAsync>d__4.MoveNext() in C:\\Program Files (x86)\\Shop\\Cart.cs:line 41
--- End of stack trace from previous location ---
   at Shop.Repo\`1.Find[TKey](TKey id, List\`1 into)`,
    expected: [
      "Shop.PayException / Payment failed",
      "app | Shop.Cart | PayAsync | C:\\Program Files (x86)\\Shop\\Cart.cs | 41",
      "app | Shop.Repo | Find",
      "System.Net.Http.HttpRequestException / Refused",
      "app | Shop.Gateway | .ctor | /src/Gateway.cs | 12",
      "System.Net.Sockets.SocketException / No route",
      "lib | System.Net.Sockets.Socket | Connect",
    ],
  },
  "Mono and Unity": {
    text: `NullReferenceException: Object reference not set
  at Shop.Cart.Pay (System.Int32 id) [0x00012] in <9f2c>:0
Player.Update () (at Assets/Player.cs:14)`,
    expected: [
      "NullReferenceException / Object reference not set",
      "app | Shop.Cart | Pay",
      "app | Player | Update | Assets/Player.cs | 14",
    ],
  },
  "Python, chained": {
    text: `Traceback (most recent call last):
  File "/app/cart.py", line 4, in price
    return prices[sku]
           ~~~~~~^^^^^
KeyError: 'hat'

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "/venv/lib/python3.12/site-packages/flask/app.py", line 880, in dispatch
    return view()
  File "/app/cart.py", line 6, in price
    raise Unpriced(sku) from error
shop.errors.Unpriced: no price
  for hat`,
    expected: [
      "shop.errors.Unpriced / no price\n  for hat",
      "app | price | /app/cart.py | 6",
      "lib | dispatch | /venv/lib/python3.12/site-packages/flask/app.py | 880",
      "KeyError / 'hat'",
      "app | price | /app/cart.py | 4",
    ],
  },
  "Python, an exception group": {
    text: `  + Exception Group Traceback (most recent call last):
  |   File "/app/jobs.py", line 9, in run
  |     async with TaskGroup() as group:
  | ExceptionGroup: unhandled errors in a TaskGroup (1 sub-exception)
  +-+---------------- 1 ----------------
    | Traceback (most recent call last):
    |   File "/app/jobs.py", line 3, in sync
    | ValueError: bad
    +------------------------------------`,
    expected: [
      "ExceptionGroup / unhandled errors in a TaskGroup (1 sub-exception)",
      "app | run | /app/jobs.py | 9",
      "ValueError / bad",
      "app | sync | /app/jobs.py | 3",
    ],
  },
  "Swift, callStackSymbols": {
    text: `0   Shop                                0x0000000102f3c1a4 $s4Shop13CartViewModelC8checkoutyyF + 52
1   Shop                                0x0000000102f3c2b0 $s4Shop8CartViewV04loadB0yyF + 12
2   Shop                                0x0000000102f3c2b0 Shop + 49840
3   UIKitCore                           0x00000001a2b3c4d5 -[UIApplication sendAction:to:] + 96`,
    expected: [
      "- / -",
      "app | Shop | Shop.CartViewModel.checkout",
      "app | Shop | Shop.CartView.loadCart",
      "app | Shop | Shop + 49840",
      "lib | UIKitCore | -[UIApplication sendAction:to:]",
    ],
  },
  "Swift, a crash log": {
    text: `Exception Type:  EXC_BREAKPOINT (SIGTRAP)

Thread 0:
0   libsystem_kernel.dylib  \t0x00000001e0a1b2c3 mach_msg2_trap + 8

Thread 3 Crashed:
0   libswiftCore.dylib      \t0x000000019a1b2c3d _assertionFailure(_:_:file:line:flags:) + 312
1   My Shop                 \t0x0000000102f3c1a4 closure #1 in Cart.total() + 52 (Cart.swift:41)`,
    expected: [
      "EXC_BREAKPOINT / -",
      "lib | libswiftCore.dylib | _assertionFailure(_:_:file:line:flags:)",
      "app | My Shop | closure #1 in Cart.total() | Cart.swift | 41",
    ],
  },
  "Swift, the runtime's backtrace": {
    text: `Shop/Cart.swift:41: Fatal error: Index out of range

*** Program crashed: Illegal instruction at 0x000055d0c0a1b2c3 ***

Thread 0 "shop" crashed:

0               0x00007f1a2b3c4d5e _assertionFailure(_:_:file:line:flags:) + 351 in libswiftCore.so
1 [ra]          0x000055d0c0a1b2c3 Cart.total() + 52 in shop at /src/Cart.swift:41:9
2 [inlined]     closure #1 in main at /src/main.swift:3:1`,
    expected: [
      "Fatal error / Index out of range",
      "lib | libswiftCore.so | _assertionFailure(_:_:file:line:flags:)",
      "app | shop | Cart.total() | /src/Cart.swift | 41 | 9",
      "app | closure #1 in main | /src/main.swift | 3 | 1",
    ],
  },
};
