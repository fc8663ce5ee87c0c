@echo off
rem Runs CtrlBench from any directory. It writes nothing to its installation directory.
rem   CTRL_PLUGINS    additional jars, or directories of jars, separated by semicolons
rem   CTRL_JAVA_OPTS  additional JVM options
setlocal DisableDelayedExpansion

set "CTRL_ROOT=%~dp0.."
set "CTRL_JAVA=java.exe"
if defined JAVA_HOME set "CTRL_JAVA=%JAVA_HOME%\bin\java.exe"
rem Java 24 and older reject this option.
"%CTRL_JAVA%" -XX:-UseCompactObjectHeaders -version >nul 2>&1
if errorlevel 1 goto no_java

set "CTRL_CLASSPATH=%CTRL_ROOT%\lib\*"
set "CTRL_REMAINING_PLUGINS=%CTRL_PLUGINS%"
:next_plugin
if not defined CTRL_REMAINING_PLUGINS goto run
set "CTRL_PLUGIN_LIST=%CTRL_REMAINING_PLUGINS%"
set "CTRL_REMAINING_PLUGINS="
set "CTRL_PLUGIN="
for /f "tokens=1,* delims=;" %%A in ("%CTRL_PLUGIN_LIST%") do set "CTRL_PLUGIN=%%A" & set "CTRL_REMAINING_PLUGINS=%%B"
if not defined CTRL_PLUGIN goto run
if not exist "%CTRL_PLUGIN%" goto no_plugin
set "CTRL_CLASSPATH=%CTRL_CLASSPATH%;%CTRL_PLUGIN%;%CTRL_PLUGIN%\*"
goto next_plugin

:run
"%CTRL_JAVA%" "@%CTRL_ROOT%\bin\jvm.options" "-Dctrlbench.root=%CTRL_ROOT%" %CTRL_JAVA_OPTS% -cp "%CTRL_CLASSPATH%" org.ctrlbench.experiments.cli.Ctrl %*
exit /b %ERRORLEVEL%

:no_java
echo ctrl: "%CTRL_JAVA%" is missing or older than Java 25. Install Java 25 or newer, and put it on PATH or in JAVA_HOME. 1>&2
exit /b 2

:no_plugin
echo ctrl: CTRL_PLUGINS names "%CTRL_PLUGIN%", which does not exist. 1>&2
exit /b 2
