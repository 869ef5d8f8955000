#!/usr/bin/env escript
%%! -noinput +S 1 +SDcpu 1 +SDio 1 +sbwt none +sbwtdcpu none +sbwtdio none
%% The main program of Luerl in a child process, as ../stdio.lua is for the other Luas.
%% src/runtime/frames.ts describes the frames. Its one argument is the memory limit in bytes.
-mode(compile).
-include_lib("luerl/include/luerl.hrl").
-include("load.hrl").
-include("errors.hrl").
-include("collect.hrl").
-include("locals.hrl").

-define(CHECK_MEMORY_MS, 10).
-define(YOUNG_HEAP_WORDS, 500000).

main([LimitBytes]) ->
    Port = open_port({fd, 0, 1}, [binary, eof, {packet, 4}]),
    put(port, Port),
    process_flag(min_heap_size, ?YOUNG_HEAP_WORDS),
    ets:new(compiled_core, [named_table]),
    garbage_collect(),
    Most = erlang:memory(total) + list_to_integer(LimitBytes),
    spawn_opt(fun() -> watch_memory(Port, Most) end, [{priority, high}]),
    boot().

watch_memory(Port, Most) ->
    timer:sleep(?CHECK_MEMORY_MS),
    case erlang:memory(total) > Most of
        true -> port_command(Port, "o"), halt(1);
        false -> watch_memory(Port, Most)
    end.

boot() ->
    Mended = [{[<<"load">>], fun load/2}, {[<<"error">>], fun raise/2}, {[<<"pcall">>], fun pcall/2},
              {[<<"xpcall">>], fun xpcall/2}, {[<<"rawset">>], fun rawset/2},
              {[<<"debug">>, <<"getinfo">>], fun getinfo/2}, {[<<"debug">>, <<"getupvalue">>], fun getupvalue/2},
              {[<<"debug">>, <<"setupvalue">>], fun setupvalue/2}],
    St0 = lists:foldl(fun({Path, Code}, St) -> luerl_emul:set_table_keys(Path, #erl_func{code = Code}, St) end,
                      luerl:init(), Mended),
    {[Boot], St1} = load([ask($r, <<"host.boot">>), <<"@core/host/boot.lua">>], St0),
    Link = [fun([Name], St) -> {[ask($r, Name)], St} end,
            fun([Call], St) -> {[ask($c, Call)], St} end,
            fun(_, St) -> {[erlang:monotonic_time(microsecond) / 1.0e6], St} end],
    {[Handle], St2} = luerl_emul:call(Boot, [#erl_func{code = Code} || Code <- Link], St1),
    serve(ask($a, <<>>), Handle, St2, 0).

%% Luerl's own takes only numbers as keys.
rawset([#tref{} = Table, Key, Value | _], St0) when Key =/= nil ->
    Bare = luerl_heap:set_metatable(Table, nil, St0),
    St1 = luerl_emul:set_table_key(Table, Key, Value, Bare),
    {[Table], luerl_heap:set_metatable(Table, luerl_heap:get_metatable(Table, St0), St1)};
rawset(Args, St) ->
    luerl_lib:badarg_error(rawset, Args, St).

serve(renew, _, _, _) ->
    boot();
serve(Message, Handle, St0, Kept0) ->
    {[Answer], St1} = luerl_emul:call(Handle, [Message], St0),
    {St2, Kept1} = collect_if_due(Handle, St1, Kept0),
    serve(ask($a, Answer), Handle, St2, Kept1).

ask(Kind, Bytes) ->
    Port = get(port),
    port_command(Port, [Kind, Bytes]),
    receive
        {Port, {data, <<"m", Reply/binary>>}} -> Reply;
        {Port, {data, <<"x">>}} -> nil;
        {Port, {data, <<"n">>}} -> renew;
        {Port, eof} -> halt()
    end.
