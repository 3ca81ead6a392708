<?xml version="1.0" encoding="UTF-8"?>
<openbox_menu xmlns="http://openbox.org/3.4/menu">
  <menu id="root-menu" label="Desktop">
    <item label="_Terminal">
      <action name="Execute">
        <command>sh -c 'cd; for terminal in x-terminal-emulator xfce4-terminal xterm; do command -v $terminal &amp;&amp; exec $terminal; done'</command>
      </action>
    </item>
    <!-- As a client of its own, so that the agent's current tab stays what it was. -->
    <item label="_Browser">
      <action name="Execute">
        <command>sh -c 'A11Y_CLI_CLIENT=desktop-menu exec "$A11Y_CLI_PROGRAM" browser open --show'</command>
      </action>
    </item>
    <separator/>
    <!-- With no panel, this is how a person gets a minimised window back. -->
    <menu id="client-list-combined-menu"/>
  </menu>
</openbox_menu>
