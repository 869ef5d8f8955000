%% The parts of `debug` that look inside a function. Luerl keeps no names of locals, and gives a function all those that
%% any function of the blocks around it uses. Each is named by its block and its place there, as "#1.3".

definition(Function, St0) ->
    {#lua_func{anno = Anno}, St1} = luerl_heap:get_funcdef(Function, St0),
    [Line | _] = [Number || Number <- Anno, is_integer(Number)] ++ [1],
    Fields = [{<<"source">>, proplists:get_value(file, Anno, <<"=?">>)}, {<<"linedefined">>, Line}],
    {Info, St2} = luerl_heap:alloc_table(Fields, St1),
    {[Info], St2}.

slot(Number, #funref{env = Frames}, St) -> slot(Number, 1, lists:reverse(Frames), St).

slot(_, _, [], _) ->
    none;
slot(Number, Block, [#eref{i = I} = Frame | Inner], #luerl{envs = #tstruct{data = Data}} = St) ->
    case tuple_size(maps:get(I, Data)) of
        Size when Number =< Size -> {Frame, Block, Number};
        Size -> slot(Number - Size, Block + 1, Inner, St)
    end;
slot(Number, Block, [_ | Inner], St) ->
    slot(Number, Block, Inner, St).

getupvalue([#funref{} = Function, Number | _], St) ->
    case slot(round(Number), Function, St) of
        none -> {[nil], St};
        {Frame, Block, At} ->
            {[iolist_to_binary(io_lib:format("#~b.~b", [Block, At])), luerl_heap:get_env_var(Frame, At, St)], St}
    end;
getupvalue(_, St) ->
    {[nil], St}.

setupvalue([Function, Number, Value | _], St) ->
    {Frame, _, At} = slot(round(Number), Function, St),
    {[], luerl_heap:set_env_var(Frame, At, Value, St)}.
