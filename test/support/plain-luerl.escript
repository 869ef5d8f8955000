#!/usr/bin/env escript
%% Runs a Lua file on Luerl as it comes, with nothing mended. It has no io.open, so it is given `read_file`.
main([File | Args]) ->
    Read = fun([Path], St) -> {case file:read_file(Path) of {ok, Text} -> [Text]; _ -> [nil] end, St} end,
    St = luerl:set_table([arg], [list_to_binary(Arg) || Arg <- Args], luerl:set_table([read_file], Read, luerl:init())),
    try luerl:dofile(File, St)
    catch error:Why:Trace -> io:format(standard_error, "~P~n~P~n", [Why, 8, Trace, 12]), halt(1)
    end.
