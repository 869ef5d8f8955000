%% Errors that carry their place, as in other Luas. Luerl has no `xpcall` or `debug.getinfo`, its `error` adds no
%% line, and its `pcall` lets a failed `assert` and a division by zero end the whole program.

%% Each call from Erlang into Lua starts an empty call stack, so the frames outside it wait in the dictionary.
frames(#luerl{cs = Frames}) -> [Frames | case get(outer_frames) of undefined -> []; Outer -> Outer end].

call_within(Frames, Function, Args, St) ->
    Before = put(outer_frames, Frames),
    try luerl_emul:functioncall(Function, Args, St) after put(outer_frames, Before) end.

%% The line that each running function has reached, innermost first. A function of Erlang's has none.
place(Level, St) -> place(Level, none, [], frames(St)).

place(0, Line, [#call_frame{} | _], _) -> Line;
place(Level, _, [#call_frame{} | Frames], Outer) -> place(Level - 1, none, Frames, Outer);
place(Level, none, [#current_line{} = Line | Frames], Outer) -> place(Level, Line, Frames, Outer);
place(Level, Line, [_ | Frames], Outer) -> place(Level, Line, Frames, Outer);
place(Level, Line, [], [Frames | Outer]) -> place(Level, Line, Frames, Outer);
place(_, _, [], []) -> past_the_end.

placed(<<Mark, File/binary>>, Line, Text) when Mark =:= $@; Mark =:= $= -> placed_in(File, Line, Text);
placed(File, Line, Text) -> placed_in(File, Line, Text).

placed_in(File, Line, Text) -> iolist_to_binary([File, $:, integer_to_list(Line), ": ", Text]).

at_level(Level, Text, St) ->
    case place(Level, St) of
        #current_line{file = File, line = Line} -> placed(File, Line, Text);
        _ -> iolist_to_binary(Text)
    end.

getinfo([#funref{} = Function | _], St) ->
    definition(Function, St);
getinfo([#erl_func{} | _], St) ->
    {[nil], St};
getinfo([Level | _], St0) ->
    case place(round(Level), St0) of
        past_the_end ->
            {[nil], St0};
        Place ->
            #current_line{file = File, line = Line} =
                if Place =:= none -> #current_line{file = <<"=[Erlang]">>, line = -1}; true -> Place end,
            {Info, St1} = luerl_heap:alloc_table([{<<"source">>, File}, {<<"currentline">>, Line}], St0),
            {[Info], St1}
    end.

raise(Args, St) ->
    Thrown = case Args ++ [nil, nil] of
                 [Text, nil | _] when is_binary(Text) -> at_level(1, Text, St);
                 [Text, Level | _] when is_binary(Text), is_number(Level), Level > 0 -> at_level(round(Level), Text, St);
                 [Value | _] -> Value
             end,
    luerl_lib:lua_error({error_call, Thrown}, St).

pcall([Function | Args], St) -> xpcall([Function, nil | Args], St);
pcall([], St) -> luerl_lib:badarg_error(pcall, [], St).

xpcall([Function, Handler | Args], St0) ->
    try call_within(frames(St0), Function, Args, St0) of
        {Results, St1} -> {[true | Results], St1}
    catch
        error:{lua_error, Why, St1} -> handled(Handler, thrown(Why, St1), [St1#luerl.cs | frames(St0)], St1);
        %% An exception of Erlang's own carries no state, so what the call had done is undone.
        error:badarith -> handled(Handler, <<"Luerl has no infinity or NaN, as from dividing by 0">>, frames(St0), St0);
        error:Why:Trace ->
            [{Module, Name, _, _} | _] = Trace,
            Text = printed(io_lib:format("Luerl failed in ~s:~s: ~0P", [Module, Name, Why, 6])),
            handled(Handler, Text, frames(St0), St0)
    end;
xpcall(Args, St) ->
    luerl_lib:badarg_error(xpcall, Args, St).

handled(nil, Thrown, _, St) ->
    {[false, Thrown], St};
handled(Handler, Thrown, Frames, St0) ->
    {Results, St1} = call_within(Frames, Handler, [Thrown], St0),
    {[false | Results], St1}.

thrown({error_call, Value}, _) -> Value;
thrown({assert_error, Value}, _) -> Value;
thrown(Why, St) -> at_level(case place(0, St) of none -> 1; _ -> 0 end, wording(Why), St).

wording({illegal_index, #tref{}, nil}) -> "table index is nil";
wording({illegal_index, Value, Key}) when is_binary(Key) -> ["attempt to index a ", type(Value), " value with '", Key, "'"];
wording({illegal_index, Value, _}) -> ["attempt to index a ", type(Value), " value"];
wording({undefined_function, Value}) -> ["attempt to call a ", type(Value), " value"];
wording({undefined_method, _, Name}) -> ["attempt to call a nil value (method '", Name, "')"];
wording({badarg, Where, Args}) -> [io_lib:format("'~s' cannot take (", [Where]), lists:join(", ", [type(A) || A <- Args]), ")"];
wording(Why) -> printed(luerl_lib:format_error(Why)).

type(nil) -> "nil";
type(Value) when is_boolean(Value) -> "boolean";
type(Value) when is_number(Value) -> "number";
type(Value) when is_binary(Value) -> "string";
type(#tref{}) -> "table";
type(_) -> "function".
